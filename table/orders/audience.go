package orders

import (
	"context"
	"slices"

	"seglift/base/problem"
	"seglift/table"
	"seglift/table/contactfile"
	"seglift/table/tablefile"
	"seglift/table/vocabulary"
)

// ReadAudience reads the customers of a subscriber export who may be contacted. An export often has
// both ids and e-mail addresses: the column taken is the one in which the log's customers are found.
func (l *Log) ReadAudience(ctx context.Context, f *tablefile.File) (*table.Strings, table.Report, error) {
	var candidates []string
	for _, name := range vocabulary.IDNames {
		if field := f.Find(name); field != nil && !slices.Contains(candidates, field.Name) {
			candidates = append(candidates, field.Name)
		}
	}
	if len(candidates) == 0 {
		candidates = []string{""}
	}
	var (
		audience *table.Strings
		report   table.Report
		buyers   = table.NewIndex(l.customers)
		best     int
	)
	for _, column := range candidates {
		ids, read, err := contactfile.ReadSubscribers(ctx, f, column)
		if err != nil {
			return nil, report, err
		}
		found := len(slices.DeleteFunc(buyers.Rows(ids), func(row int32) bool { return row < 0 }))
		if audience == nil || audience.Len() == 0 || found > best {
			audience, report, best = ids, read, found
		}
	}
	if audience.Len() == 0 {
		return nil, report, problem.Invalid.Errorf("%v, so nobody is left to contact; export the subscribed contacts", report)
	}
	if best == 0 {
		report.Warnings = append(report.Warnings, problem.Warningf("audience_unmatched",
			"Nobody in %s (such as %q) is a customer in %s (such as %q). Check that both files use the same kind of id.",
			f.Name, audience.At(0), l.Report.File, l.customers.At(0)))
	}
	return audience, report, nil
}
