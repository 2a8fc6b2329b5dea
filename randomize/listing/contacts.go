package listing

import (
	"context"
	"slices"
	"strings"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/table"
	"seglift/table/contactfile"
	"seglift/table/notation"
	"seglift/table/tablefile"
	"seglift/table/vocabulary"
)

// Columns names those of the customer file that are not recognised, or are recognised wrongly. Any may be empty.
type Columns struct {
	ID, Address string
	// Consent and OptOut replace all the suggested columns of either kind. The name [NoColumn] leaves none.
	Consent, OptOut []string
}

// NoColumn says that a file has no column of consent, whatever its headers suggest.
const NoColumn = "none"

func (c Columns) named() []string {
	names := slices.Concat([]string{c.Address}, c.Consent, c.OptOut)
	return slices.DeleteFunc(names, func(name string) bool { return name == "" || name == NoColumn })
}

// contactsOf returns the roles of a table that has every named column.
func (c Columns) contactsOf(t *table.Table) vocabulary.Contacts {
	contacts := vocabulary.SuggestContacts(t)
	if len(c.Consent)+len(c.OptOut) > 0 {
		contacts.Consent, contacts.OptOut = nil, nil
	}
	give := func(role vocabulary.ContactRole, names ...string) {
		for _, name := range names {
			if column := t.Column(name); column != nil {
				contacts = contacts.With(column.Name, role)
			}
		}
	}
	give(vocabulary.AddressRole, c.Address)
	give(vocabulary.ConsentRole, c.Consent...)
	give(vocabulary.OptOutRole, c.OptOut...)
	return contacts
}

// absorbContacts takes the addresses and the consent of a table of the listing's own rows, and returns its report.
func (l *Listing) absorbContacts(t *table.Table, columns Columns) table.Report {
	report, contacts := t.Report, columns.contactsOf(t)
	l.Numbered = l.Numbered || t.IDColumn == ""
	l.ConsentColumns = append(l.ConsentColumns, contacts.ConsentColumns()...)
	if contacts.Address != "" {
		l.Emails = vocabulary.Addresses(t.Column(contacts.Address))
	}
	refusing, count := vocabulary.Forbidden(contacts.Answers(t))
	for row, refuses := range refusing {
		if refuses {
			l.mark(&l.Suppressed, row)
		}
	}
	if count > 0 {
		report.Warnings = append(report.Warnings, problem.Warningf("no_consent",
			"%s marks %s as not to be contacted (%s), so they are suppressed. If that column means something else, name the right %s.",
			report.File, human.Quantity(count, "customer"),
			strings.Join(contacts.ConsentColumns(), ", "), problem.Setting("consent_column")))
	}
	l.suppressSharers()
	return report
}

// suppressSharers suppresses whoever has the address of someone who is suppressed.
func (l *Listing) suppressSharers() {
	if l.Emails == nil || l.Suppressed == nil {
		return
	}
	repeats := table.NewIndex(l.Emails).Repeats()
	for _, repeat := range repeats {
		l.Suppressed[repeat.First] = l.Suppressed[repeat.First] || l.Suppressed[repeat.Row]
	}
	for _, repeat := range repeats {
		l.Suppressed[repeat.Row] = l.Suppressed[repeat.First]
	}
}

// Suppress reads a list of people who must not be contacted, by id or by e-mail address.
// It refuses a list that matches nobody: its ids are probably of another kind, and the people on it would be contacted.
func (l *Listing) Suppress(ctx context.Context, list *tablefile.File) error {
	listed, err := contactfile.Read(ctx, list, "")
	if err != nil {
		return err
	}
	listed = listed.Refusers()
	ids := l.IDs
	if l.Numbered { // a row number is nobody's id
		ids = new(table.Strings)
	}
	index := table.NewIndex(ids)
	byID, byAddress := index.Rows(listed.IDs), index.Rows(listed.Addresses)
	if l.Emails != nil {
		for entry, row := range table.NewIndex(l.Emails).Rows(listed.Addresses) {
			byAddress[entry] = max(byAddress[entry], row)
		}
	}
	matched := make([]bool, listed.Len())
	l.suppressRows(byAddress, matched)
	if !l.disagrees(listed, byID, byAddress) {
		l.suppressRows(byID, matched)
		l.suppressInAnyCase(ids, listed.IDs, matched)
	}
	l.suppressSharers()

	report := listed.Report
	if listed.Len() > 0 && !slices.Contains(matched, true) {
		return l.matchesNobody(report.File, listed.Key(0))
	}
	report.Skip("not among the customers", min(len(slices.DeleteFunc(matched, func(is bool) bool { return is })), report.Used))
	l.Reports = append(l.Reports, report)
	return nil
}

func (l *Listing) suppressRows(rows []int32, matched []bool) {
	for entry, row := range rows {
		if row >= 0 {
			l.mark(&l.Suppressed, int(row))
			matched[entry] = true
		}
	}
}

// disagrees reports whether a list's ids are another system's: most of them stand beside another customer's address.
func (l *Listing) disagrees(listed *contactfile.List, byID, byAddress []int32) bool {
	margin := 0
	for entry, row := range byID {
		switch {
		case l.Emails == nil || row < 0 || byAddress[entry] < 0 || l.Emails.At(int(row)) == "":
		case l.Emails.At(int(row)) == listed.Addresses.At(entry):
			margin++
		default:
			margin--
		}
	}
	return margin < 0
}

// suppressInAnyCase gives the entries that have matched nobody another try, whatever their letter case.
func (l *Listing) suppressInAnyCase(ids, entries *table.Strings, matched []bool) {
	unmatched := map[string][]int{}
	for entry := range entries.Len() {
		if id := strings.ToLower(entries.At(entry)); id != "" && !matched[entry] {
			unmatched[id] = append(unmatched[id], entry)
		}
	}
	for row := 0; row < ids.Len() && len(unmatched) > 0; row++ {
		for _, entry := range unmatched[strings.ToLower(ids.At(row))] {
			l.mark(&l.Suppressed, row)
			matched[entry] = true
		}
	}
}

func (l *Listing) matchesNobody(file, example string) error {
	ours := "have ids like " + notation.Quote(l.IDs.At(0))
	if l.Numbered {
		ours = "go by row numbers, which are nobody's id"
	}
	return problem.Invalid.Errorf("%s matches no customer: it has ids like %q, and the customers %s; "+
		"give a list with the same kind of id, or leave it out if none of its people are customers", file, example, ours)
}
