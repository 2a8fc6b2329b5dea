package report

import (
	"io"
	"slices"

	"seglift/analysis"
	"seglift/base/human"
	"seglift/design"
)

// A comparison is one row of the tidy readout: two arms, on one measure, in one segment or pooled.
type comparison struct {
	row           Row
	kind, measure string
	arm, against  design.Action
	result        string
	unit          unit
	analysis.Difference
}

const (
	deciding  = "decision"
	informing = "other"
	beside    = "other_metric"
	betting   = "bet"
)

func (r Readout) comparisons() []comparison {
	metric, metricUnit := string(r.metric()), r.deciding().unit
	var all []comparison
	control := r.Plan.Control()
	for _, segment := range r.Segments {
		if segment.Comparison == nil {
			row := Row{Name: segment.Name, Arms: segment.Arms}
			for _, arm := range r.arms() {
				if hasArm(segment, arm) && arm.IsVariant() {
					all = append(all, comparison{row: row, kind: deciding, measure: metric, arm: arm, against: control})
				}
			}
		}
	}
	for _, summary := range r.Rows() {
		for _, row := range byVariant([]Row{summary}) {
			add := func(kind, measure, result string, in unit, d analysis.Difference) {
				all = append(all, comparison{row, kind, measure, row.Leader(), control, result, in, d})
			}
			add(deciding, metric, string(row.Verdict), metricUnit, row.Difference)
			if row.Unadjusted != nil {
				add("unadjusted", metric, "", metricUnit, *row.Unadjusted)
			}
			for _, other := range row.Beside {
				add(beside, string(other.Metric), "", r.notationOf(other.Metric).unit, other.Difference)
			}
			for _, guardrail := range row.Guardrails {
				add("guardrail", guardrail.Event, string(guardrail.Status), rate, guardrail.Difference)
			}
		}
		for _, other := range summary.Others {
			all = append(all, comparison{summary, informing, metric, other.Arm, other.Against, "", metricUnit, other.Difference})
		}
	}
	for _, segment := range r.Segments {
		for _, bet := range segment.Bets {
			row := Row{Name: segment.Name, Arms: segment.Arms}
			all = append(all, comparison{row: row, kind: betting, measure: "profit", arm: bet.Action, against: control})
		}
	}
	return all
}

// tidy returns every comparison, a row each.
func (r Readout) tidy() sheet {
	tidy := sheet{header: []string{
		"experiment", "status", "scope", "segment", "comparison", "measure", "arm", "against", "verdict",
		"arm_assigned", "arm_converted", "against_assigned", "against_converted", "arm_mean", "against_mean",
		"lift", "relative_lift", "se", "low", "high", "level", "p",
		"p_adjusted", "break_even_lift", "customers", "profit_per_customer", "total_profit",
		"total_profit_low", "total_profit_high", "currency",
	}}
	figures := len(tidy.header)
	tidy.header = append(tidy.header, "action", "proven", "best_bet", "expected_profit_per_customer", "chance_best", "headline")
	if r.Source != nil {
		tidy.header = append(tidy.header, sourceHeader...)
	}
	segments, headline := map[string]analysis.Segment{}, text(r.Headline().String())
	for _, segment := range r.Segments {
		segments[segment.Name] = segment
	}
	for _, c := range r.comparisons() {
		cells := []cell{
			text(r.Plan.Name), text(string(r.Status)), text(human.If(c.row.Pooled, "pooled", "segment")),
			text(human.If(c.row.Pooled, "", c.row.Name)),
			text(c.kind), text(c.measure), text(c.arm.String()), text(c.against.String()), text(c.result),
		}
		cells = append(cells, c.counts(c.arm)...)
		cells = append(cells, c.counts(c.against)...)
		cells = append(cells, c.statistics()...)
		cells = append(cells, c.economics(r.Plan.Currency)...)
		cells = slices.Concat(cells, make([]cell, figures-len(cells)), c.actions(segments), []cell{headline})
		if r.Source != nil {
			cells = append(cells, c.sourceCells(r.Source)...)
		}
		tidy.rows = append(tidy.rows, cells)
		headline = cell{} // the first row has it
	}
	return tidy
}

// actions gives what the comparison's segment is to get and, for a bet, the prospects of its arm.
func (c comparison) actions(segments map[string]analysis.Segment) []cell {
	cells := make([]cell, 5)
	if c.row.Pooled {
		return cells
	}
	s := segments[c.row.Name]
	copy(cells, []cell{text(s.Action.String()), text(s.Proven.String()), text(s.BestBet.String())})
	for _, bet := range s.Bets {
		if c.kind == betting && bet.Action == c.arm {
			cells[3], cells[4] = cell{number: &bet.Profit}, cell{number: &bet.ChanceBest, unit: rate}
		}
	}
	return cells
}

func (c comparison) counts(arm design.Action) []cell {
	counts, ok := c.row.Arms[arm]
	switch {
	case !ok:
		return make([]cell, 2)
	case c.kind == "guardrail": // conversions are not what it measures
		return []cell{count(counts.Assigned), {}}
	}
	return []cell{count(counts.Assigned), optionalCount(counts.Converted)}
}

func (c comparison) statistics() []cell {
	if c.Lift == nil {
		return make([]cell, 9)
	}
	in := func(value *float64) cell { return cell{number: value, unit: c.unit} }
	return []cell{
		in(c.Treated), in(c.Control), in(c.Lift), {number: c.RelativeLift, unit: rate}, in(c.SE), in(c.Low), in(c.High),
		{number: &c.Level}, {number: c.P},
	}
}

func (c comparison) economics(currency string) []cell {
	row := c.row
	if c.kind != deciding || row.Comparison == nil || row.Profit == nil {
		return nil
	}
	cells := []cell{
		{number: row.PAdjusted}, {number: &row.BreakEvenLift, unit: c.unit},
		count(row.Customers), {number: &row.Profit.Estimate, unit: amount},
	}
	return slices.Concat(cells, amounts(row.TotalProfit, whole), []cell{text(currency)})
}

// ReadoutCSV writes a row for each comparison in each segment, and pooled. Rates are fractions.
func ReadoutCSV(w io.Writer, readout *analysis.Readout) error {
	return NewReadout(readout).tidy().writeCSV(w)
}
