// Package contactfile reads lists of people: plain lists of ids, and exports with addresses and consent.
package contactfile

import (
	"cmp"
	"slices"

	"seglift/table"
	"seglift/table/vocabulary"
)

// List is a list of people, each named by an id, an e-mail address or both.
type List struct {
	// IDs and Addresses have the same rows. An id that is an address counts as the address.
	IDs, Addresses *table.Strings
	// Consent is what the file says of each row. It is nil for a list that was not read from a file.
	Consent []vocabulary.Consent
	// VagueIDs says that the ids stand beside addresses under a header such as "id", and so might as well be tickets'.
	VagueIDs bool
	Report   table.Report
}

// NewList returns an empty list.
func NewList() *List {
	return &List{IDs: new(table.Strings), Addresses: new(table.Strings)}
}

// Len returns the number of rows.
func (c *List) Len() int { return c.IDs.Len() }

// Key returns what a row goes by: its id, or else its address.
func (c *List) Key(row int) string { return cmp.Or(c.IDs.At(row), c.Addresses.At(row)) }

// Add appends a person, unless both keys are blank. They are in the form that [table.ID] gives.
func (c *List) Add(id, address string) {
	if address == "" || address == id {
		address = ""
		if vocabulary.IsAddress(id) {
			id, address = "", id
		}
	}
	if id != "" || address != "" {
		c.IDs.Append(id)
		c.Addresses.Append(address)
	}
}

// Take returns the given rows.
func (c *List) Take(rows []int32) *List {
	taken := &List{IDs: c.IDs.Take(rows), Addresses: c.Addresses.Take(rows), VagueIDs: c.VagueIDs, Report: c.Report.Clone()}
	for i := 0; c.Consent != nil && i < len(rows); i++ {
		taken.Consent = append(taken.Consent, c.Consent[rows[i]])
	}
	return taken
}

// Refusers is the list as one of people who must not be contacted. An export of everybody loses those who are subscribed.
func (c *List) Refusers() *List {
	return c.part("that are subscribed", func(consent vocabulary.Consent) bool { return consent != vocabulary.Given })
}

// Subscribers is the list as one of people who may be contacted again. An export of everybody loses those who are not subscribed.
func (c *List) Subscribers() *List {
	return c.part("that are not subscribed", func(consent vocabulary.Consent) bool { return !consent.Forbids() })
}

// part keeps some rows of a file that has both subscribers and refusers. A file with only one kind is kept whole,
// since the user chose it for the people that it lists.
func (c *List) part(reason string, keep func(vocabulary.Consent) bool) *List {
	if !slices.ContainsFunc(c.Consent, vocabulary.Consent.Forbids) || !slices.Contains(c.Consent, vocabulary.Given) {
		return c
	}
	var rows []int32
	for row, consent := range c.Consent {
		if keep(consent) {
			rows = append(rows, int32(row))
		}
	}
	kept := c.Take(rows)
	kept.Report.Skip(reason, c.Len()-len(rows))
	return kept
}
