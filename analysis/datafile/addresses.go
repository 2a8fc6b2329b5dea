package datafile

import (
	"context"
	"slices"

	"seglift/analysis/outcome"
	"seglift/table"
	"seglift/table/tablefile"
	"seglift/table/vocabulary"
)

// AddAddresses gives an enrolment the e-mail addresses of a file of customers as aliases, beside any that it has.
func AddAddresses(ctx context.Context, r *outcome.Enrolment, f *tablefile.File, c Columns) error {
	email, err := f.Choose("email_column", c.Email, vocabulary.EmailNames...)
	if err != nil {
		return err
	}
	id, err := f.IDField(c.ID)
	if err != nil || id == nil || id == email {
		return err
	}
	type contacts struct{ ids, addresses table.Strings }
	var all contacts
	read := func(b *tablefile.Block, part *contacts) error {
		if err := b.IDs(id, &part.ids); err != nil {
			return err
		}
		return b.IDs(email, &part.addresses)
	}
	err = tablefile.Gather(ctx, f, []*tablefile.Field{id, email}, read, func(part *contacts, done float64) error {
		all.ids.Extend(&part.ids, done)
		all.addresses.Extend(&part.addresses, done)
		return nil
	})
	if err != nil {
		return err
	}

	if all.ids.Len() == 0 {
		return f.NoRows()
	}

	// The enrolment may know a customer by either key, and the other one is then the alias.
	index := r.Index
	if index == nil {
		index = table.NewIndex(r.IDs)
	}
	byID, byAddress := index.Rows(&all.ids), index.Rows(&all.addresses)
	found := func(row int32) bool { return row >= 0 }
	switch {
	case slices.ContainsFunc(byID, found):
		r.Aliases = r.Aliases.With(&all.addresses, byID)
	case slices.ContainsFunc(byAddress, found):
		r.Aliases = r.Aliases.With(&all.ids, byAddress)
	default:
		return outcome.MatchesNobody(f.Name, &all.ids, "the test", r.IDs)
	}
	return nil
}
