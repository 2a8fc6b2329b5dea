package outcome_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"seglift/analysis/datafile"
	"seglift/analysis/event/eventfile"
	"seglift/analysis/outcome"
)

const shoppers = 2000

type sale struct {
	customer int
	at       time.Time
	amount   int
	id       string
}

// salesOf draws a shop's orders over ten days of the window, oldest first.
func salesOf(shop uint64) []sale {
	random, sales := rand.New(rand.NewPCG(shop, 1)), make([]sale, 600)
	for i := range sales {
		at := time.Date(2026, 3, 4, 0, 24*i, random.IntN(1400), 0, time.UTC)
		sales[i] = sale{random.IntN(shoppers), at, 20 + random.IntN(60), fmt.Sprint(shop, "-", i)}
	}
	return sales
}

// exportOf writes sales with their ids under a header, which may be one that is not read.
func exportOf(sales []sale, idHeader, layout string, edits ...func(*sale)) string {
	rows := []string{"customer_id,timestamp,value," + idHeader}
	for _, s := range sales {
		for _, edit := range edits {
			edit(&s)
		}
		rows = append(rows, fmt.Sprintf("c%d,%s,%d,%s", s.customer, s.at.Format(layout), s.amount, s.id))
	}
	return strings.Join(rows, "|")
}

func logOf(t *testing.T, files []string) *outcome.Log {
	rows := []string{"customer_id,segment,arm"}
	for customer := range shoppers {
		rows = append(rows, fmt.Sprintf("c%d,s1,generic", customer))
	}
	p := planOf().Protocol()
	enrolment := must(datafile.ReadAssignments(t.Context(), fileOf(t, strings.Join(rows, "|")), p, datafile.Columns{}))
	c := outcome.NewCollector(p, enrolment, outcome.Rules{})
	for i, text := range files {
		must(datafile.AddEvents(t.Context(), c, fileOf(t, text), eventfile.Source{Load: int64(i)}))
	}
	return must(c.Outcomes(t.Context())).Log
}

func TestOrdersThatFilesWithoutCommonOrderIDsLeaveInDoubt(t *testing.T) {
	const none, byOrder, byEvent, timed, dated = "note", "order_id", "event_id", time.RFC3339, time.DateOnly
	sales, otherShop := salesOf(1), salesOf(2)
	bare, keyed, tracked := exportOf(sales, none, timed), exportOf(sales, byOrder, timed), exportOf(sales, byEvent, timed)
	inCents := func(s *sale) { s.amount *= 100 }
	oneInCents := func(s *sale) {
		if s.id == sales[7].id {
			inCents(s)
		}
	}
	oneOffByOne := func(s *sale) {
		if s.id == sales[7].id {
			s.amount++
		}
	}
	hourLater := func(s *sale) { s.at = s.at.Add(time.Hour) }
	renamed := func(s *sale) { s.id = "e" + s.id }

	for name, c := range map[string]struct {
		files                []string
		doubled, uncorrected bool
	}{
		"corrected":             {files: []string{exportOf(sales, none, timed, inCents), bare}, doubled: true},
		"with dates alone":      {files: []string{exportOf(sales, none, dated, inCents), exportOf(sales, none, dated)}, doubled: true},
		"one row corrected":     {files: []string{exportOf(sales[:300], none, timed, oneInCents), bare}, doubled: true},
		"with and without ids":  {files: []string{bare, keyed}, doubled: true},
		"dates against times":   {files: []string{exportOf(sales, none, dated, inCents), keyed}, doubled: true},
		"in another zone":       {files: []string{exportOf(sales, none, timed, hourLater), bare}, doubled: true},
		"other event ids":       {files: []string{exportOf(sales, byEvent, timed, renamed), keyed}, doubled: true},
		"other order ids":       {files: []string{exportOf(sales, byOrder, timed, renamed), keyed}, doubled: true},
		"corrected by event id": {files: []string{exportOf(sales, byEvent, timed, inCents), tracked}, uncorrected: true},
		"one row by event id":   {files: []string{exportOf(sales, byEvent, timed, oneInCents), tracked}, uncorrected: true},

		"and then by order id": {files: []string{exportOf(sales, byEvent, timed, inCents), keyed, exportOf(sales, byEvent, timed)}},
		"a trifle by event id": {files: []string{exportOf(sales, byEvent, timed, oneOffByOne), exportOf(sales, byEvent, timed)}},
		"rounded to the cent":  {files: []string{strings.ReplaceAll(tracked, ",1-", ".004,1-"), tracked}},
		"consecutive exports":  {files: []string{exportOf(sales[:330], none, dated), exportOf(sales[330:], none, dated)}},
		"overlapping exports":  {files: []string{exportOf(sales[:400], none, timed), exportOf(sales[200:], none, timed)}},
		"two shops":            {files: []string{exportOf(sales, none, dated), exportOf(otherShop, none, dated)}},
		"one of them with ids": {files: []string{keyed, exportOf(otherShop, none, timed)}},
		"the same buyers, at other times and for other amounts": {files: []string{bare, exportOf(sales, none, timed, hourLater, inCents)}},
		"a few alike, with other ids":                           {files: []string{keyed, exportOf(sales[:20], byOrder, timed, renamed)}},
		"overlapping, with ids":                                 {files: []string{exportOf(sales[:400], byOrder, dated), exportOf(sales[200:], byOrder, dated)}},
		"two shops with ids":                                    {files: []string{exportOf(sales, byOrder, dated), exportOf(otherShop, byOrder, dated)}},
		"joined in one file":                                    {files: []string{exportOf(slices.Concat(sales, sales), none, timed), exportOf(otherShop, none, timed)}},
	} {
		for range 2 {
			if log := logOf(t, c.files); (log.Doubled != nil) != c.doubled || (log.Uncorrected != nil) != c.uncorrected {
				t.Errorf("%s: doubled %+v, uncorrected %+v", name, log.Doubled, log.Uncorrected)
			}
			slices.Reverse(c.files)
		}
	}

	first := time.Date(2026, 3, 4, 0, 0, 0, 0, time.UTC)
	want := outcome.Doubt{Orders: len(sales), First: first, Last: first.AddDate(0, 0, 9)}
	if got := logOf(t, []string{bare, keyed}).Doubled; *got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
