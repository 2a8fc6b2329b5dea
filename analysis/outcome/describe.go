package outcome

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/table"
)

// describe fills in what the log says of itself: how far it reaches, and what became of its events.
func (c *Collector) describe(parts []*harvest, log *Log, t tally) {
	sum := newHarvest()
	sum.unused = map[string]int{}
	for _, h := range parts {
		sum.read, sum.outside = sum.read+h.read, sum.outside+h.outside
		sum.unmatched, sum.unenrolled = sum.unmatched+h.unmatched, sum.unenrolled+h.unenrolled
		sum.all.merge(h.all)
		sum.merge(h.matching)
		sum.conversions.merge(h.conversions)
		sum.unknownCampaigns = append(sum.unknownCampaigns, h.unknownCampaigns...)
		sum.foreignCurrencies = append(sum.foreignCurrencies, h.foreignCurrencies...)
		for why, rows := range h.unused {
			sum.unused[why] += rows
		}
		log.Matched, log.NearlyMatched = log.Matched+h.matched, log.NearlyMatched+c.nearMisses(h)
	}
	log.Unmatched, log.Unvalued, log.Unpriced = sum.unmatched, t.unvalued, t.unpriced
	log.Before, log.During, log.UnknownForms = sum.before, sum.during, c.unknownForms(sum.unmatchedForms)
	log.Days, log.UnknownCampaigns = c.daysOf(t.buyersByDay), firstFew(sum.unknownCampaigns)
	if t.foreign > 0 {
		log.Foreign, log.Currencies = t.foreign, firstFew(sum.foreignCurrencies)
	}
	_, log.Latest = sum.all.times()
	log.FirstConversion, log.LastConversion = sum.conversions.times()
	if !c.everMatched.Load() {
		log.strangers = strangersOf(parts)
	}

	log.Report = table.NewReport("events", sum.read)
	log.Report.Skip("outside the window and the one before it", sum.outside+t.outside)
	skipUnused(&log.Report, sum.unused)
	log.Report.Skip("of customers who are not in the test", sum.unmatched+sum.unenrolled)
	log.Report.Skip("that repeat another", t.Repeats)
	log.Report.Skip("of cancelled orders", t.Cancelled)

	warn := func(applies bool, code, format string, args ...any) {
		if applies {
			log.Report.Warnings = append(log.Report.Warnings, problem.Warningf(code, format, args...))
		}
	}
	warn(0 < t.unvalued && t.unvalued < t.buyers, "missing_values",
		"%s converted with no order value, and added nothing to revenue. Fill in the values if revenue matters.",
		human.Quantity(t.unvalued, "customer"))
	warn(sum.unknownCampaigns != nil, "unknown_campaigns",
		"The send log names campaigns that the plan does not, such as %s, so those sends could not be checked for a mix-up. "+
			"Map them to the plan's campaigns.",
		quoted(log.UnknownCampaigns))
	warn(log.NearlyMatched > 0, "ids_nearly_match",
		"Some events match no customer only because of leading zeros or letter case in their ids, so their conversions are lost. "+
			"Export the ids as text, and load them again.")
}

// skipUnused gives the commonest reasons one by one, and the rest together.
func skipUnused(report *table.Report, rows map[string]int) {
	const listed = 5
	reasons := slices.SortedFunc(maps.Keys(rows), func(a, b string) int { return cmp.Or(cmp.Compare(rows[b], rows[a]), cmp.Compare(a, b)) })
	for i, why := range reasons {
		if i < listed {
			report.Skip(why, rows[why])
		} else {
			report.Skip("with other names", rows[why])
		}
	}
}

func strangersOf(parts []*harvest) []string {
	return firstFew(slices.Concat(mapped(parts, func(h *harvest) []string { return h.strangers })...))
}

// firstFew picks examples that do not depend on the order in which they were met.
func firstFew(texts []string) []string {
	texts = slices.Compact(slices.Sorted(slices.Values(texts)))
	return texts[:min(len(texts), shownIDs)]
}

// nearMisses estimates, from a batch's few strangers, how many of its unmatched events nearly match.
func (c *Collector) nearMisses(h *harvest) (events int) {
	for _, id := range h.strangers {
		if c.nearlyMatches(id) {
			events += h.unmatched
		}
	}
	return events / max(len(h.strangers), 1)
}

// nearlyMatches reports whether an id would match but for what spreadsheets do to ids.
func (c *Collector) nearlyMatches(id string) bool {
	const mostZeros = 8
	spellings := []string{strings.ToLower(id), strings.ToUpper(id)}
	for zeros := range mostZeros {
		spellings = append(spellings, strings.Repeat("0", zeros)+strings.TrimLeft(id, "0"))
	}
	return slices.ContainsFunc(spellings, func(spelling string) bool {
		_, found := c.index.Find(spelling)
		return found
	})
}
