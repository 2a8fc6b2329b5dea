package cluster

import (
	"io"
	"math"

	"seglift/table"
	"seglift/table/vocabulary"
)

// WriteSegments writes customer_id,segment for each row of t, and a column for each of the probabilities, if any. If t marks
// anyone as not to be contacted, a do_not_contact column follows, so that the file alone is safe to assign from.
func WriteSegments(out io.Writer, t *table.Table, names []string, labels []int32, probabilities [][]float32) error {
	header := []string{"customer_id", "segment"}
	for label := range probabilities {
		header = append(header, "p_"+names[label])
	}
	suppressed, _ := vocabulary.Suppressed(t)
	if suppressed != nil {
		header = append(header, "do_not_contact")
	}
	return table.WriteRows(out, header, len(labels), func(w *table.Writer, row int) {
		id := t.IDs.At(row)
		if id == "" {
			return // erased
		}
		w.Text(id)
		w.Text(names[labels[row]])
		for _, column := range probabilities {
			w.Number(math.Round(float64(column[row])*1e6) / 1e6)
		}
		if suppressed != nil {
			w.Text(yesNo[suppressed[row]])
		}
	})
}

var yesNo = map[bool]string{true: "yes", false: "no"}
