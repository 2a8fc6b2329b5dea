package contactfile

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"seglift/base/problem"
	"seglift/table"
	"seglift/table/notation"
	"seglift/table/tablefile"
	"seglift/table/vocabulary"
)

// Read reads a list of people, with or without a header, from every sheet unless one was chosen.
// If a column is chosen, only that one names them.
func Read(ctx context.Context, f *tablefile.File, chosen string) (*List, error) {
	contacts := NewList()
	contacts.Report = table.NewReport(f.Name, 0)
	if len(f.Sheets) < 2 {
		return contacts, addContacts(ctx, f, chosen, contacts)
	}
	var unread []error
	for _, name := range f.Sheets {
		sheet, err := f.OpenSheet(name)
		err = unnamedRows.Mark(err)
		if err == nil {
			err = errors.Join(addContacts(ctx, sheet, chosen, contacts), sheet.Close())
		}
		if errors.Is(err, unnamedRows) && problem.KindOf(err) == problem.Invalid {
			unread = append(unread, err)
			contacts.Report.Warnings = append(contacts.Report.Warnings, problem.Warningf("sheet_skipped",
				"The sheet %s has no column of ids or addresses, and was left out. If it lists people, give that column a usual header.",
				notation.Quote(name)))
		} else if err != nil {
			return nil, err
		}
	}
	if len(unread) == len(f.Sheets) {
		return nil, unread[0]
	}
	return contacts, nil
}

// unnamedRows marks the refusal of a file or sheet in which no column names people.
const unnamedRows problem.Code = "no_contact_column"

// contactFields are the columns of a list of people.
type contactFields struct {
	id        *tablefile.Field
	addresses []*tablefile.Field
	consent   []*tablefile.Field
	inHeader  *table.Strings // as for [listField]
}

func findFields(f *tablefile.File, chosen string) (fields contactFields, err error) {
	fields.inHeader = new(table.Strings)
	sample := sampleOf(f)
	switch address := addressField(f, sample); {
	case chosen != "" || address == nil:
		fields.id, fields.inHeader, err = listField(f, chosen)
	case f.Headerless: // such as a line of addresses with commas between
		for i, column := range sample.Columns {
			if slices.Contains(vocabulary.PossibleRoles(column), vocabulary.AddressRole) {
				fields.addresses = append(fields.addresses, f.Fields[i])
			}
		}
	default:
		fields.addresses = []*tablefile.Field{address}
		if id := f.Find(vocabulary.IDNames...); id != address {
			fields.id = id
		}
	}
	fields.consent = slices.DeleteFunc(consentFields(f, sample), func(field *tablefile.Field) bool {
		return field == fields.id || slices.Contains(fields.addresses, field)
	})
	return fields, unnamedRows.Mark(err)
}

// contactBlock is one block's people, with the cells of their consent columns.
type contactBlock struct {
	*List
	consent       []table.Strings
	rows, unnamed int
}

func addContacts(ctx context.Context, f *tablefile.File, chosen string, all *List) error {
	fields, err := findFields(f, chosen)
	if err == nil {
		_, err = f.Room(ctx, 2+len(fields.consent))
	}
	if err != nil {
		return err
	}
	first := all.Len()
	if fields.id != nil && fields.addresses != nil && !table.IsOneOf(fields.id.Name, vocabulary.CustomerIDNames) {
		all.VagueIDs = true
	}
	cells := make([]table.Strings, len(fields.consent))
	keep := func(block *contactBlock, done float64) error {
		all.IDs.Extend(block.IDs, done)
		all.Addresses.Extend(block.Addresses, done)
		for i := range cells {
			cells[i].Extend(&block.consent[i], done)
		}
		all.Report.Read, all.Report.Used = all.Report.Read+block.rows, all.Report.Used+block.rows
		all.Report.Skip("with no id or address", block.unnamed)
		return nil
	}
	wanted := slices.Concat(fields.addresses, fields.consent, []*tablefile.Field{fields.id})
	if err := tablefile.Gather(ctx, f, wanted, fields.read, keep); err != nil {
		return err
	}
	stated := &table.Table{}
	for i, field := range fields.consent {
		stated.Columns = append(stated.Columns, cells[i].Column(field.Name))
	}
	all.Consent = append(all.Consent, listedConsent(stated, all.Len()-first, vocabulary.ReadStatus(f.ChosenSheet()))...)
	if fields.inHeader.Len() > 0 && fields.inHeader.At(0) != "" {
		all.Add(fields.inHeader.At(0), "")
		all.Consent = append(all.Consent, vocabulary.Unstated)
	}
	all.Report.Warnings = append(all.Report.Warnings, f.Report(0).Warnings...)
	return nil
}

func (fields contactFields) read(b *tablefile.Block, block *contactBlock) error {
	*block = contactBlock{List: NewList(), consent: make([]table.Strings, len(fields.consent)), rows: b.Len()}
	ids := new(table.Strings)
	if fields.id != nil {
		if err := b.IDs(fields.id, ids); err != nil {
			return err
		}
	}
	var addresses []string
	for row := range b.Len() {
		before, id := block.Len(), ""
		addresses = addresses[:0]
		if fields.id != nil {
			id = ids.At(row)
		}
		if strings.Contains(id, "@") && !vocabulary.IsAddress(id) {
			addresses = appendAddresses(addresses, id)
		}
		if len(addresses) > 0 {
			id = ""
		}
		for _, field := range fields.addresses {
			cell := b.Text(field, row)
			addresses = appendAddresses(addresses, cell)
			if fields.id == nil && !strings.Contains(cell, "@") && !notation.IsMissing(cell) { // one column may hold ids and addresses
				block.Add(table.ID(cell), "")
			}
		}
		for _, address := range addresses {
			block.Add(id, address)
		}
		if len(addresses) == 0 {
			block.Add(id, "")
		}
		if block.Len() == before {
			block.unnamed++
		}
		for range block.Len() - before {
			for i, field := range fields.consent {
				block.consent[i].Append(b.Text(field, row))
			}
		}
	}
	return nil
}

func appendAddresses(addresses []string, cell string) []string {
	if strings.Count(cell, "@") > 1 {
		return append(addresses, vocabulary.AddressesIn(cell)...)
	}
	if address := vocabulary.Address(cell); address != "" {
		return append(addresses, address)
	}
	return addresses
}

// listedConsent reads a list's consent columns. A row that they say nothing of has what its sheet's name says, if anything.
func listedConsent(stated *table.Table, rows int, ofSheet vocabulary.Consent) []vocabulary.Consent {
	columns := vocabulary.SuggestContacts(stated)
	answers := columns.Answers(stated)
	if answers == nil {
		answers = make([]vocabulary.Consent, rows)
	}
	// Where a column marks those who unsubscribed, the others have not. A reason or a bounce is given only for some who did.
	marksUnsubscribed := slices.ContainsFunc(columns.OptOut, func(header string) bool {
		marked, _ := vocabulary.Forbidden(vocabulary.Contacts{OptOut: []string{header}}.Answers(stated))
		return marked != nil && !vocabulary.HasWord(header, "reason", "bounce", "bounced", "clean", "spam", "campaign")
	})
	if marksUnsubscribed {
		ofSheet = cmp.Or(ofSheet, vocabulary.Given)
	}
	for row, answer := range answers {
		answers[row] = cmp.Or(answer, ofSheet)
	}
	return answers
}
