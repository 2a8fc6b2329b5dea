package customers

import "seglift/internal/snapshot"

// A dataset's blob has two layouts, since an order log's rows are not its customers'.
var (
	customerRows, orderRows = &snapshot.Layout{}, &snapshot.Layout{}

	customersPart = snapshot.Table(customerRows, "customers")
	summaryPart   = snapshot.Document(customerRows, "summary", snapshot.JSON[DatasetSummary](), eraseFromSummary)
	ordersPart    = snapshot.Table(orderRows, "orders")

	suggestionPart = snapshot.AnonymousDocument(customerRows, "contact_columns", optionalJSON[contactSuggestion]())
)

// optionalJSON reads a part that older datasets lack as nil.
func optionalJSON[Value any]() snapshot.Codec[*Value] {
	codec := snapshot.JSON[*Value]()
	return snapshot.Codec[*Value]{Encode: codec.Encode, Decode: func(data []byte) (*Value, error) {
		if len(data) == 0 {
			return nil, nil
		}
		return codec.Decode(data)
	}}
}

func eraseFromSummary(summary DatasetSummary, erasure snapshot.Erasure) {
	for _, row := range erasure.Rows {
		if row < len(summary.Preview) {
			clear(summary.Preview[row])
		}
	}
	for i := range summary.Columns {
		column := &summary.Columns[i]
		column.Fault, column.Reason = erasure.Redact.Replace(column.Fault), erasure.Redact.Replace(column.Reason)
	}
	for _, report := range summary.Reports {
		erasure.RedactWarnings(report.Warnings)
	}
}
