package sendlist

import (
	"cmp"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/table"
	"seglift/table/notation"
	"seglift/table/vocabulary"
)

func countAddresses(texts *table.Strings) (n int) {
	for row := range texts.Len() {
		if vocabulary.IsAddress(texts.At(row)) {
			n++
		}
	}
	return n
}

// chooseRecipients returns each campaign's rows. Customers who share an address but not a campaign are in no list,
// whether by id or by address: a holdout customer must not be reached through another's row.
func chooseRecipients(m Mailing, byAddress bool, report *table.Report) map[string][]int32 {
	addresses := cmp.Or(m.Emails, m.IDs)
	firstWith, contested := map[int]int{}, map[int]bool{}
	for _, repeat := range table.NewIndex(addresses).Repeats() {
		if vocabulary.IsAddress(addresses.At(repeat.Row)) {
			firstWith[repeat.Row] = repeat.First
			contested[repeat.First] = contested[repeat.First] || m.Campaign(repeat.Row) != m.Campaign(repeat.First)
		}
	}
	recipients := map[string][]int32{}
	var silent, unaddressed, shared, repeated int
	for row := range m.IDs.Len() {
		first, isRepeat := firstWith[row]
		switch campaign := m.Campaign(row); {
		case campaign == "" || m.IDs.At(row) == "":
			silent++
		case byAddress && !vocabulary.IsAddress(addresses.At(row)):
			unaddressed++
		case contested[row] || isRepeat && contested[first]:
			shared++
		case byAddress && isRepeat:
			repeated++
		default:
			recipients[campaign] = append(recipients[campaign], int32(row))
		}
	}
	report.Skip("to be sent nothing", silent)
	report.Skip("with no e-mail address", unaddressed)
	report.Skip("whose address is also that of a customer in another arm or campaign", shared)
	report.Skip("whose address is already in the list", repeated)
	if unaddressed+shared > 0 {
		report.Warnings = append(report.Warnings, problem.Warningf("unreachable",
			"No list has the %s whose e-mail address is missing or shared across campaigns. "+
				"They stay in the test and dilute its lift; next time, leave them out or group them by household.",
			human.Quantity(unaddressed+shared, "customer")))
	}
	return recipients
}

// warnOfGuards tells of the recipients whose id or address cannot be written as it is, and so may match nobody in the tool.
func warnOfGuards(recipients map[string][]int32, identifiers column, report *table.Report) {
	guarded := 0
	for _, rows := range recipients {
		for _, row := range rows {
			id := identifiers.values.At(int(row))
			if notation.NeedsGuard(id) && (!identifiers.exact || !table.IsInert(id)) {
				guarded++
			}
		}
	}
	if guarded > 0 {
		report.Warnings = append(report.Warnings, problem.Warningf("guarded_ids",
			"For %s, a spreadsheet would take the id or address for a formula, so it is listed with an apostrophe in front. "+
				"Remove that before the import, or match by e-mail address or by a lookup.",
			human.Quantity(guarded, "customer")))
	}
}
