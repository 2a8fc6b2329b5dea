package customers

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"seglift/internal/people/directory"
	"seglift/internal/snapshot"
	"seglift/storage"
	"seglift/table"
	"seglift/table/contactfile"
	"seglift/table/notation"
	"seglift/table/orders"
	"seglift/table/tablefile"
	"seglift/table/vocabulary"
)

// sideList is people whom an upload names beside its customers. They link ids to addresses, and may have said no.
type sideList struct {
	name           string
	layout         *snapshot.Layout
	ids, addresses snapshot.Part[*table.Strings]
	consent        snapshot.Part[[]vocabulary.Consent]
}

var (
	// orderAddresses has every address under which each customer of an order log has ordered.
	orderAddresses = newSideList("order_addresses")
	// wholeAudience has everyone in a subscriber export, also those who are not subscribed.
	wholeAudience = newSideList("audience")

	sideLists = []sideList{orderAddresses, wholeAudience}
)

func newSideList(name string) sideList {
	layout := &snapshot.Layout{}
	return sideList{
		name: name, layout: layout,
		ids: snapshot.Strings(layout, name+"/ids"), addresses: snapshot.Strings(layout, name+"/addresses"),
		consent: snapshot.AnonymousDocument(layout, name+"/consent", snapshot.Codes[vocabulary.Consent]()),
	}
}

func (l sideList) fileID(datasetID string) string { return datasetID + "/" + l.name }

func (l sideList) put(ctx context.Context, w *storage.BlobWriter, rows directory.Rows) error {
	if rows.Len == 0 {
		return nil
	}
	return errors.Join(l.ids.Put(ctx, w, rows.IDs), l.addresses.Put(ctx, w, rows.Addresses), l.consent.Put(ctx, w, rows.Consent))
}

func (l sideList) read(ctx context.Context, db *storage.DB, blob storage.Blob) (directory.Rows, error) {
	ids, err := l.ids.Get(ctx, db, blob)
	if err != nil || ids.Len() == 0 {
		return directory.Rows{}, err
	}
	addresses, addressesErr := l.addresses.Get(ctx, db, blob)
	consent, consentErr := l.consent.Get(ctx, db, blob)
	if len(consent) == 0 {
		consent = nil
	}
	return directory.Rows{Len: ids.Len(), IDs: ids, Addresses: addresses, Consent: consent}, cmp.Or(addressesErr, consentErr)
}

func (c *datasetContent) readWholeAudience(ctx context.Context, audience *tablefile.File) error {
	listed, err := contactfile.Read(ctx, audience, "")
	if err == nil {
		c.audience = directory.Rows{Len: listed.Len(), IDs: listed.IDs, Addresses: listed.Addresses, Consent: listed.Consent}
	}
	return err
}

// pairSeparator joins an id and an address, in which it cannot occur.
const pairSeparator = " "

// orderPairs is a block's rows that have both an id and an address.
type orderPairs struct {
	pairs table.Strings
	times []int64
}

// readOrderAddresses finds each customer's addresses in an order log, and gives the customers a column of the latest.
func (c *datasetContent) readOrderAddresses(ctx context.Context, file *tablefile.File, columns orders.Columns) error {
	layout, err := orders.Recognise(file, columns)
	if err != nil {
		return err
	}
	field := cmp.Or(layout.Email, contactfile.AddressField(file))
	if field == nil || field == layout.ID {
		return nil
	}
	pairs, codes := new(table.Strings), map[string]int{}
	var latest []int64
	read := func(b *tablefile.Block, part *orderPairs) error { return part.read(b, layout, field) }
	keep := func(part *orderPairs, _ float64) error {
		for row, at := range part.times {
			code, known := codes[part.pairs.At(row)]
			if !known {
				code, latest = len(latest), append(latest, math.MinInt64)
				pairs.Append(part.pairs.At(row))
				codes[pairs.At(code)] = code
			}
			latest[code] = max(latest[code], at)
		}
		return nil
	}
	if err := tablefile.Gather(ctx, file, []*tablefile.Field{layout.ID, layout.Time, field}, read, keep); err != nil {
		return err
	}
	c.keepOrderAddresses(pairs, latest, field.Name)
	return nil
}

func (p *orderPairs) read(b *tablefile.Block, layout *orders.Layout, field *tablefile.Field) error {
	var ids table.Strings
	if err := b.IDs(layout.ID, &ids); err != nil {
		return err
	}
	times := make([]notation.Time, b.Len())
	b.Times(layout.Time, times)
	p.pairs.Reset()
	p.times = p.times[:0]
	for row := range b.Len() {
		if address := vocabulary.Address(string(b.Bytes(field, row))); address != "" && ids.At(row) != "" {
			p.pairs.Append(address + pairSeparator + ids.At(row))
			p.times = append(p.times, times[row].Micros)
		}
	}
	return nil
}

// keepOrderAddresses drops the ids that the log has set aside, such as the one that all guests share.
func (c *datasetContent) keepOrderAddresses(pairs *table.Strings, latest []int64, header string) {
	newestFirst := make([]int32, pairs.Len())
	for i := range newestFirst {
		newestFirst[i] = int32(i)
	}
	slices.SortFunc(newestFirst, func(a, b int32) int { return cmp.Or(cmp.Compare(latest[b], latest[a]), cmp.Compare(b, a)) })
	ids, addresses := new(table.Strings), new(table.Strings)
	for _, pair := range newestFirst {
		address, id, _ := strings.Cut(pairs.At(int(pair)), pairSeparator)
		ids.Append(id)
		addresses.Append(address)
	}
	index := table.NewIndex(ids)
	if c.customers.Column(header) == nil && ids.Len() > 0 {
		c.customers.Columns = append(c.customers.Columns, addresses.Take(index.Rows(c.customers.IDs)).Column(header))
	}
	ordered := make([]bool, ids.Len())
	for _, row := range index.Rows(c.orders.IDs) {
		if row >= 0 {
			ordered[row] = true
		}
	}
	var kept []int32
	for row, first := range slices.Backward(index.Rows(ids)) {
		if ordered[first] {
			kept = append(kept, int32(row))
		}
	}
	c.orderAddresses = directory.Rows{Len: len(kept), IDs: ids.Take(kept), Addresses: addresses.Take(kept)}
}
