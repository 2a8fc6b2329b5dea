package report

import (
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"seglift/analysis"
	"seglift/analysis/reason"
	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design"
	"seglift/internal/report/wording"
	"seglift/web"
)

// ReadoutHTML writes a readout as one file that needs no other.
func ReadoutHTML(w io.Writer, readout *analysis.Readout) error {
	return WriteHTML(w, "readout", NewReadout(readout))
}

// Readout is the view of a readout that its page, its reports and the terminal share.
type Readout struct {
	*analysis.Readout
}

// NewReadout returns the view of a readout, which it words if nobody has.
func NewReadout(readout *analysis.Readout) Readout { return Readout{wording.Word(readout)} }

// Title is the experiment's name.
func (r Readout) Title() string { return r.Plan.Name }

// Waiting reports whether arms may not be compared yet.
func (r Readout) Waiting() bool { return r.Pooled == nil }

// Invalid reports whether a health check failed.
func (r Readout) Invalid() bool { return r.Status == analysis.Invalid }

// Subtitle says when the test ran, and which readout of it this is.
func (r Readout) Subtitle() string {
	text := r.when(r.WindowStart) + " to " + r.when(r.WindowEnd)
	if r.Revision > 1 || r.SupersededBy > 0 {
		text += fmt.Sprintf(" · revision %d", r.Revision)
	}
	if r.SupersededBy > 0 {
		text += fmt.Sprintf(", superseded by revision %d", r.SupersededBy)
	}
	return text
}

// Standing says whether the figures are stored for good, for a file that is read far from the test's pages.
func (r Readout) Standing() string {
	if r.ClosedAt != nil {
		return "The test was closed on " + r.when(*r.ClosedAt) + "."
	}
	return "Read on " + r.when(r.Now) + ". Orders that are added later can change it."
}

// Per is what a total profit is earned in.
func (r Readout) Per() string {
	return human.If(r.Remeasured, "period", human.If(r.Sends > 1, "window", "send"))
}

const allSegments = "All segments"

func (r Readout) hasVariants() bool { return namesVariants(r.Plan) }

func namesVariants(plan *design.Plan) bool {
	return len(plan.Variants) > 0 || slices.ContainsFunc(plan.Segments, func(s design.Segment) bool { return len(s.Variants) > 0 })
}

// ControlTitle heads a column of the control's figures.
func (r Readout) ControlTitle() string { return ArmTitle(r.Plan.Control()) }

// VariantTitle heads a column of the figures of each row's variant.
func (r Readout) VariantTitle() string { return human.If(r.hasVariants(), "Variant", "Tailored") }

// Against is what a profit is counted from.
func (r Readout) Against() string {
	return human.If(r.Plan.Control().IsSilence(), "silence", "generic")
}

// Row is a variant against the control in one segment, or in all together.
type Row struct {
	*analysis.Comparison
	Name   string
	Pooled bool
	Arms   map[design.Action]analysis.Arm // nil when pooled: raw counts are never added up across segments
	// Action is what the segment is to get, and is empty when pooled.
	Action design.Action
}

// distinctRows leave out a pooled row that only repeats the one segment.
func (r Readout) distinctRows() []Row {
	rows := r.Rows()
	if len(rows) == 2 && rows[0].Verdict == rows[1].Verdict {
		return rows[:1]
	}
	return rows
}

// label is the row's name in a table that shows no verdicts.
func (row Row) label() string {
	return row.title() + human.If(row.Verdict == design.Invalid, " (invalid)", "")
}

// Rows returns each segment's comparison and then the pooled one, or nothing while waiting.
func (r Readout) Rows() []Row {
	var rows []Row
	for _, segment := range r.Segments {
		if segment.Comparison != nil {
			rows = append(rows, Row{Comparison: segment.Comparison, Name: segment.Name, Arms: segment.Arms, Action: r.ChosenAction(segment)})
		}
	}
	if r.Pooled != nil {
		rows = append(rows, Row{Comparison: r.Pooled, Name: allSegments, Pooled: true})
	}
	return rows
}

// byVariant puts a row for each variant in the place of one that has several.
func byVariant(rows []Row) (each []Row) {
	for _, row := range rows {
		if len(row.Variants) < 2 {
			each = append(each, row)
			continue
		}
		for _, variant := range row.Variants {
			variant.Variant = variant.Name
			row.Comparison = &variant.Comparison
			each = append(each, row)
		}
	}
	return each
}

// title is the row's name, with its variant's if the plan names them.
func (row Row) title() string {
	return row.Name + human.If(row.Leader() == design.Tailored, "", ": "+row.Leader().String())
}

// Result is a row in words.
type Result struct {
	Name, Customers, Reason   string
	Pooled, Invalid           bool
	Verdict                   web.Status
	Variant, Control          Figure
	Lift, Range, BreakEven, P string
	Profit, ProfitRange       string
	Notes                     []problem.Warning
}

// SharedNotes are those that every row has, so that they can be said once.
func (r Readout) SharedNotes() []problem.Warning {
	rows := byVariant(r.distinctRows())
	if len(rows) < 2 {
		return nil
	}
	return slices.DeleteFunc(messagesOf(r.Pooled.Notes), func(note problem.Warning) bool {
		return slices.ContainsFunc(rows, func(row Row) bool { return !slices.ContainsFunc(messagesOf(row.Notes), note.Equal) })
	})
}

// Results words each row, without the shared notes.
func (r Readout) Results() []Result {
	var results []Result
	shared, in := r.SharedNotes(), r.deciding()
	for _, row := range byVariant(r.distinctRows()) {
		result := Result{
			Name: row.title(), Pooled: row.Pooled, Invalid: row.Verdict == design.Invalid,
			Customers: human.Quantity(row.Customers, "customer"), Reason: r.reason(row), Verdict: r.finalBadge(row),
			Variant: r.armFigure(row, row.Leader(), row.Treated), Control: r.armFigure(row, r.Plan.Control(), row.Control),
			Lift: Optional(row.Lift, in.lift), Range: span(row.Difference, in.lift), BreakEven: in.lift(row.BreakEvenLift),
			P: Optional(row.P, pValue), Profit: undefined,
			Notes: slices.DeleteFunc(messagesOf(row.Notes), func(note problem.Warning) bool {
				return slices.ContainsFunc(shared, note.Equal)
			}),
		}
		if row.TotalProfit != nil {
			total := rounded(*row.TotalProfit)
			result.Profit, result.ProfitRange = r.gain(total.Estimate), r.gain(total.Low)+" to "+r.gain(total.High)
		}
		results = append(results, result)
	}
	return results
}

func (r Readout) reason(row Row) string {
	text := human.If(row.Pooled, "This is the average; act on each segment’s own verdict. ", "") + row.Reason
	if row.PerArmToSettle == nil || r.Remeasured {
		return text
	}
	needed := int(math.Ceil(float64(*row.PerArmToSettle) / r.fraction(row)))
	text += " If the lift is as measured, settling it would take a test of " + human.Quantity(needed, "customer")
	return text + human.If(needed > row.Customers, ", and there are only "+human.Count(row.Customers)+".", ".")
}

// fraction is the share of a row's customers who are in its variant's arm, in the first of its segments that has one.
func (r Readout) fraction(row Row) float64 {
	protocol := r.Plan.Protocol()
	arm := protocol.ArmNamed(row.Leader())
	i := slices.IndexFunc(protocol.Segments, func(s design.SegmentProtocol) bool {
		return s.Uses(arm) && (row.Pooled || s.Name == row.Name)
	})
	return protocol.Segments[i].Fraction(arm)
}

func (r Readout) armFigure(row Row, arm design.Action, mean *float64) Figure {
	figure := Figure{Value: Optional(mean, r.deciding().mean)}
	if counts := row.Arms[arm]; counts.Converted != nil {
		figure.Note = human.Count(*counts.Converted) + " of " + human.Count(counts.Assigned)
	}
	return figure
}

func (r Readout) when(t time.Time) string { return human.Time(t.In(r.Plan.Location())) }

func (r Readout) money(amount float64) string { return human.Money(amount, r.Plan.Currency) }

func (r Readout) gain(amount float64) string { return human.If(amount > 0, "+", "") + r.money(amount) }

func (r Readout) inMoney() bool { return r.Plan.Metric.InMoney() }

func span(difference analysis.Difference, format func(float64) string) string {
	if difference.Low == nil || difference.High == nil {
		return undefined
	}
	return format(*difference.Low) + " to " + format(*difference.High)
}

// percent keeps two decimals, as lifts do, so that a column of rates lines up and adds up.
func percent(rate float64) string { return fmt.Sprintf("%.2f%%", 100*rate) }

func pValue(p float64) string {
	if p < 0.0001 {
		return "< 0.0001"
	}
	return fmt.Sprintf("%.4f", p)
}

// messagesOf leaves out the figures of reasons that have been worded.
func messagesOf(reasons []reason.Reason) (messages []problem.Warning) {
	for _, because := range reasons {
		messages = append(messages, because.Warning)
	}
	return messages
}
