// Package listing reads the customers of a test from files, and writes their assignments to one.
package listing

import (
	"context"
	"slices"

	"seglift/base/problem"
	"seglift/design"
	"seglift/randomize"
	"seglift/table"
	"seglift/table/contactfile"
	"seglift/table/tablefile"
	"seglift/table/vocabulary"
)

// Listing is the customers of a segments file, with what their files say about contacting them.
type Listing struct {
	randomize.Customers
	// Emails is nil unless a column other than the id holds e-mail addresses.
	Emails *table.Strings
	// Numbered says that the ids are row numbers.
	Numbered bool
	// ConsentColumns are those that say who may be contacted.
	ConsentColumns []string
	// Reports has one entry for each file read.
	Reports []table.Report
}

// Read reads a file of customer_id and segment. Households, consent and e-mail addresses come
// from that file and, if it is not nil, from details, which must hold all the same customers.
// The columns are those of details, or without details those of segments.
func Read(ctx context.Context, p *design.Protocol, segments, details *tablefile.File, columns Columns) (*Listing, error) {
	field, err := segments.Require("", "segment")
	if err != nil {
		return nil, err
	}
	ofSegments := columns
	if details != nil {
		ofSegments = Columns{}
	}
	t, err := readContactColumns(ctx, p, segments, ofSegments, field.Name)
	if err != nil {
		return nil, err
	}
	column := t.Column(field.Name)
	if row := slices.Index(column.Codes, -1); row >= 0 {
		return nil, segments.Errorf(field, row, "the customer has no segment; give one, or remove the row")
	}
	l := &Listing{Customers: randomize.Customers{IDs: t.IDs, Labels: column.Codes, Names: spelledAsIn(p, column.Levels)}}
	l.absorb(p, t, ofSegments)

	if details != nil {
		t, err = readContactColumns(ctx, p, details, columns)
		if err != nil {
			return nil, err
		}
		if l.Numbered && t.IDColumn != "" {
			return nil, problem.Invalid.Errorf("%s has no id column, and its row numbers are not the ids of %s; add the ids to it",
				segments.Name, details.Name)
		}
		rows := table.NewIndex(t.IDs).Rows(l.IDs)
		if row := slices.Index(rows, -1); row >= 0 {
			return nil, segments.Errorf(nil, row, "customer %q is not in %s, whose ids are like %q; "+
				"give the file that was segmented, and name its %s", l.IDs.At(row), details.Name, t.IDs.At(0), problem.Setting("id_column"))
		}
		report := t.Report
		report.Skip("not in "+segments.Name, t.Len()-len(rows))
		t = t.Take(rows)
		t.Report = report
		l.absorb(p, t, columns)
	}
	if p.Household != "" && l.Households == nil {
		return nil, problem.Fieldf("household", "no file has a column %q; add it to %s, or give the %s",
			p.Household, segments.Name, problem.Setting("customers").Called("customer file"))
	}
	return l, nil
}

func householdNames(p *design.Protocol) []string {
	if p.Household != "" {
		return []string{p.Household}
	}
	return vocabulary.HouseholdNames
}

// readContactColumns reads the named columns, households, addresses and consent, all as text.
func readContactColumns(ctx context.Context, p *design.Protocol, f *tablefile.File, c Columns, names ...string) (*table.Table, error) {
	want := tablefile.Want{
		ID: c.ID, Columns: slices.Concat(contactfile.ConsentColumns(f), c.named(), names), Kinds: map[string]table.Kind{},
	}
	for _, field := range []*tablefile.Field{f.Find(householdNames(p)...), contactfile.AddressField(f)} {
		if field != nil {
			want.Columns = append(want.Columns, field.Name)
		}
	}
	for _, name := range want.Columns {
		want.Kinds[name] = table.Text
	}
	return f.Read(ctx, want)
}

// spelledAsIn takes a segment's name in another letter case for the plan's.
func spelledAsIn(p *design.Protocol, levels *table.Strings) []string {
	spelling := map[string]string{}
	for _, name := range p.Untested {
		spelling[table.Fold(name)] = name
	}
	for _, s := range p.Segments {
		spelling[table.Fold(s.Name)] = s.Name
	}
	names := make([]string, levels.Len())
	for label := range names {
		names[label] = levels.At(label)
		if planned, ok := spelling[table.Fold(names[label])]; ok {
			names[label] = planned
		}
	}
	return names
}

// absorb takes what a table of the listing's own rows says about contacting them.
func (l *Listing) absorb(p *design.Protocol, t *table.Table, columns Columns) {
	if column := t.Find(householdNames(p)...); column != nil {
		l.Households = column.IDs()
	}
	l.Reports = append(l.Reports, l.absorbContacts(t, columns))
}

func (l *Listing) mark(marks *[]bool, row int) {
	if *marks == nil {
		*marks = make([]bool, len(l.Labels))
	}
	(*marks)[row] = true
}

// Exclude reads the customers of an overlapping test: its assignments, or a plain list.
func (l *Listing) Exclude(ctx context.Context, list *tablefile.File) error {
	arm := list.Find("arm")
	if arm == nil {
		ids, report, err := contactfile.ReadIDs(ctx, list, "")
		if err != nil {
			return err
		}
		return l.markListed(&l.OtherTest, ids, report)
	}
	t, err := list.Read(ctx, tablefile.Want{Columns: []string{arm.Name}, Kinds: map[string]table.Kind{arm.Name: table.Text}})
	if err != nil {
		return err
	}
	var enrolled []int32
	for row, code := range t.Columns[0].Codes {
		if code >= 0 {
			enrolled = append(enrolled, int32(row))
		}
	}
	t.Report.Skip("in no arm", t.Len()-len(enrolled))
	return l.markListed(&l.OtherTest, t.IDs.Take(enrolled), t.Report)
}

// markListed refuses a list that matches nobody: its ids are probably of another kind, and the people on it would be contacted.
func (l *Listing) markListed(marks *[]bool, listed *table.Strings, report table.Report) error {
	index, matched, count := table.NewIndex(listed), make([]bool, listed.Len()), 0
	for _, ids := range []*table.Strings{l.IDs, l.Emails} {
		if ids == nil {
			continue
		}
		for row, entry := range index.Rows(ids) {
			if entry < 0 {
				continue
			}
			l.mark(marks, row)
			if !matched[entry] {
				matched[entry] = true
				count++
			}
		}
	}
	if count == 0 && listed.Len() > 0 {
		return problem.Invalid.Errorf("%s matches no customer: it has ids like %q, and the customers have ids like %q; "+
			"give a list with the same kind of id, or leave it out if none of its people are customers",
			report.File, listed.At(0), l.IDs.At(0))
	}
	report.Skip("not among the customers", listed.Len()-count)
	l.Reports = append(l.Reports, report)
	return nil
}
