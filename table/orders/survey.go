package orders

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/table"
	"seglift/table/notation"
	"seglift/table/vocabulary"
)

// MaxAmount is the largest amount of an order, in any currency. Barcodes of 11 digits or more lie above it.
const MaxAmount = 1e10

// A smaller amount is refused if it has eight digits, as the shortest barcodes do, and is this many times the log's median.
// Such an amount would outweigh all the other orders of a test.
const (
	leastStray  = 1e7
	strayFactor = 1e5
)

// survey is what only a whole log can show: what its amounts are, and which of its words are not understood.
type survey struct {
	*Layout
	rows int
	amounts
	orders sample
	// The rows of each status that is not known, and of each name for a purchase.
	unknownStatuses, purchaseNames map[string]int
	knownStatus                    bool
	unnamed                        int // the rows that have an amount or an order id, and no event
}

// amounts describes the sizes of some rows' amounts.
type amounts struct {
	// bySize counts those above zero by their power of two. The first also has all below 1.
	bySize      [72]int
	largest     float64
	largestLine int
}

// notes is one block's part of a survey.
type notes struct {
	rows int
	amounts
	sampled []sampledLine
	limit   uint64 // as [sample.limit] was when the block began, or 0 if no lines are wanted
}

func newSurvey(l *Layout) *survey {
	s := &survey{Layout: l, unknownStatuses: map[string]int{}, purchaseNames: map[string]int{}}
	if (l.Order != nil || l.byTime) && (!l.byLine || l.totals || l.refunded != nil) {
		s.orders.start()
	}
	return s
}

func (n *notes) reset(s *survey, rows int) {
	*n = notes{rows: rows, sampled: n.sampled[:0], limit: s.orders.limit.Load()}
}

// note takes in a row that has an order id or an amount.
func (r *Rows) note(row int, line *Line) {
	n, size := &r.notes, math.Abs(line.Value)
	if line.Cancelled {
		return
	}
	r.statuses.at(row).rows++
	r.payments.at(row).rows++
	r.events.at(row).rows++
	if size > 0 {
		_, power := math.Frexp(size)
		n.bySize[max(power, 0)]++
	}
	if size > n.largest {
		n.largest, n.largestLine = size, r.Line(row)
	}
	if n.limit != 0 && (line.Order != "" || r.layout.byTime) && line.Value > 0 {
		r.sampleLine(row, line)
	}
}

func (s *survey) add(r *Rows) {
	n := &r.notes
	s.rows += n.rows
	if !r.loaded {
		return
	}
	for power, count := range n.bySize {
		s.bySize[power] += count
	}
	if n.largest > s.largest {
		s.largest, s.largestLine = n.largest, n.largestLine
	}
	s.orders.add(n.sampled)

	const mostListed = 1000 // the column may be free text
	for _, w := range slices.Concat(r.statuses.distinct, r.payments.distinct) {
		if w.rows > 0 && w.meaning == unknownStatus && (len(s.unknownStatuses) < mostListed || s.unknownStatuses[w.text] > 0) {
			s.unknownStatuses[w.text] += w.rows
		}
	}
	s.knownStatus = s.knownStatus || slices.ContainsFunc(r.statuses.distinct, func(w word[status]) bool {
		return w.meaning != noStatus && w.meaning != unknownStatus
	})
	if !s.knownStatus && s.status != nil && table.Key(s.status.Name) == "state" { // it is part of an address
		for _, w := range r.statuses.distinct {
			delete(s.unknownStatuses, w.text)
		}
	}
	for _, w := range r.events.distinct {
		if w.text == "" {
			s.unnamed += w.rows
		}
		if w.rows > 0 && w.meaning == vocabulary.Purchase {
			s.purchaseNames[vocabulary.PlainWords(w.text)] += w.rows
		}
	}
}

// median returns an amount that is at least the median, and under twice it.
func (a *amounts) median() float64 {
	total := 0
	for _, count := range a.bySize {
		total += count
	}
	power := 0
	for below := a.bySize[0]; 2*below < total; below += a.bySize[power] {
		power++
	}
	return math.Ldexp(1, power)
}

func (s *survey) conclude() (table.Report, error) {
	report, file := s.file.Report(s.rows), s.file.Name
	warn := func(code, format string, args ...any) {
		report.Warnings = append(report.Warnings, problem.Warningf(code, format, args...))
	}
	if s.largest >= leastStray && s.largest > min(strayFactor*s.median(), MaxAmount) {
		return report, problem.Invalid.Errorf("%s, line %d: the amount %.0f is far beyond the log's others, and may be a barcode; "+
			"correct it or remove the row", file, s.largestLine, s.largest)
	}
	if err := s.askIfSends(); err != nil {
		return report, err
	}
	if err := s.judgeTotals(warn); err != nil {
		return report, err
	}
	if err := s.judgeRefunds(); err != nil {
		return report, err
	}
	if len(s.unknownStatuses) > 0 {
		warn("unknown_statuses", "%s has statuses that are not known, and their rows count as orders: %s. "+
			"If they should not, write cancelled in their place or remove them.", file, commonest(s.unknownStatuses))
	}
	if len(s.purchaseNames) > 1 {
		warn("several_purchase_names", "%s has several names for a purchase, which all count: %s. "+
			"If they are steps of one order, keep the rows of one.", file, commonest(s.purchaseNames))
	}
	return report, nil
}

// askIfSends refuses a log in which only a column of values suggests that the rows are orders, if that may as well be
// a send log's: a count of 1 for each message, its cost, or the worth of its offer.
func (s *survey) askIfSends() error {
	hasOrderIDs := s.Order != nil && s.Order != s.file.Find("id")
	if s.Vouched || s.Value == nil || hasOrderIDs || s.unnamed < 2 || s.largest == 0 {
		return nil
	}
	const fewRows = 100 // a header such as "total" speaks for orders, and only many rows outweigh it
	var sign string
	switch {
	case s.largest <= 1 && (table.Key(s.Value.Name) == "value" || s.unnamed > fewRows):
		sign = fmt.Sprintf("nothing above 1 in its column %q", s.Value.Name)
	case s.Time == s.file.Find("sent_at"):
		sign = fmt.Sprintf("its times in the column %q", s.Time.Name)
	default:
		return nil
	}
	return problem.Invalid.Errorf("%s has rows with no event name or order id, and %s, so they could be sends or clicks; "+
		"if they are orders, choose %q as the %s, and if not, name their event, such as sent, in a column called event",
		s.file.Name, sign, s.Value.Name, problem.Setting("value_column"))
}

// commonest lists a few words with their numbers of rows.
func commonest(rows map[string]int) string {
	const shown = 8
	texts := slices.SortedFunc(maps.Keys(rows), func(a, b string) int {
		return cmp.Or(cmp.Compare(rows[b], rows[a]), strings.Compare(a, b))
	})
	var listed []string
	for _, text := range texts[:min(len(texts), shown)] {
		listed = append(listed, fmt.Sprintf("%s (%s)", notation.Quote(text), human.Quantity(rows[text], "row")))
	}
	if len(texts) > shown {
		listed = append(listed, fmt.Sprintf("%d more", len(texts)-shown))
	}
	return human.List(listed, "and")
}
