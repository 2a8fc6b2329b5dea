package tablefile

import (
	"context"

	"seglift/table"
	"seglift/table/vocabulary"
)

// ReadContacts is [File.ReadIDs] for people who must not be contacted. Unless a column is chosen, it
// returns their e-mail addresses too: in a campaign tool's export, the ids are often the tool's own.
func (f *File) ReadContacts(ctx context.Context, chosen string) (*table.Strings, table.Report, error) {
	ids, report, err := f.ReadIDs(ctx, chosen)
	email := f.Find(vocabulary.EmailNames...)
	if err != nil || chosen != "" || email == nil || email == f.Find(vocabulary.IDNames...) {
		return ids, report, err
	}
	addresses, _, err := f.ReadIDs(ctx, email.Name)
	if err != nil {
		return nil, table.Report{}, err
	}
	_, both := table.Distinct(table.Concat(ids, addresses))
	return both, f.Report(both.Len()), nil
}
