package sendlist

import (
	"strings"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/table"
	"seglift/table/notation"
)

func isAddress(text string) bool {
	at := strings.IndexByte(text, '@')
	return at > 0 && at < len(text)-1 && !strings.ContainsAny(text, " ,;") && strings.Count(text, "@") == 1
}

func countAddresses(texts *table.Strings) (n int) {
	for row := range texts.Len() {
		if isAddress(texts.At(row)) {
			n++
		}
	}
	return n
}

// chooseRecipients returns each campaign's rows. An address that customers share is listed once if they
// have one campaign, and otherwise not at all: a holdout customer must not be reached through another's row.
func chooseRecipients(a Audience, addresses *table.Strings, report *table.Report) map[string][]int32 {
	firstWith, contested := map[int]int{}, map[int]bool{}
	if addresses != nil {
		for _, repeat := range table.NewIndex(addresses).Repeats() {
			firstWith[repeat.Row] = repeat.First
			contested[repeat.First] = contested[repeat.First] || a.Campaign(repeat.Row) != a.Campaign(repeat.First)
		}
	}
	recipients := map[string][]int32{}
	var silent, unaddressed, shared, repeated int
	for row := range a.IDs.Len() {
		first, isRepeat := firstWith[row]
		switch campaign := a.Campaign(row); {
		case campaign == "" || a.IDs.At(row) == "":
			silent++
		case addresses != nil && !isAddress(addresses.At(row)):
			unaddressed++
		case contested[row] || isRepeat && contested[first]:
			shared++
		case isRepeat:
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
			"No list has the %s whose e-mail address is missing or shared across campaigns. They stay in the test and dilute its lift; next time, leave them out or group them by household.",
			human.Quantity(unaddressed+shared, "customer")))
	}
	return recipients
}

// warnOfGuards tells of the recipients whose id or address cannot be written as it is, and so may match nobody in the tool.
func warnOfGuards(recipients map[string][]int32, identifiers *table.Strings, report *table.Report) {
	guarded := 0
	for _, rows := range recipients {
		for _, row := range rows {
			if notation.NeedsGuard(identifiers.At(int(row))) {
				guarded++
			}
		}
	}
	if guarded > 0 {
		report.Warnings = append(report.Warnings, problem.Warningf("guarded_ids",
			"For %s, a spreadsheet would take the id or address for a formula, so it is listed with an apostrophe in front. Remove that before the import, or match by e-mail address or by a lookup.",
			human.Quantity(guarded, "customer")))
	}
}
