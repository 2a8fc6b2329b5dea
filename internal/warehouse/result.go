package warehouse

import (
	"context"
	"sync"
	"time"

	"seglift/analysis/event"
	"seglift/analysis/outcome"
	"seglift/base/human"
	"seglift/base/problem"
	"seglift/table/tablefile"
)

// Outcomes reads the result of [Test.SQL]. Each row becomes the few events that have the same effect,
// so that matching ids and judging sends are left to the collector that every other log goes through.
func (t Test) Outcomes(ctx context.Context, f *tablefile.File, enrolment *outcome.Enrolment) (*outcome.Outcomes, error) {
	return t.OutcomesAfter(ctx, f, func([]*event.Batch) (*outcome.Enrolment, error) { return enrolment, nil })
}

// OutcomesAfter is [Test.Outcomes] for an enrolment that may depend on the events, as a triggered test's does.
// Only such a test's enrol is given any.
func (t Test) OutcomesAfter(
	ctx context.Context, f *tablefile.File, enrol func([]*event.Batch) (*outcome.Enrolment, error),
) (*outcome.Outcomes, error) {
	r, err := t.newResult(f)
	if err != nil {
		return nil, err
	}
	// The warehouse has applied the names already.
	rules := outcome.Rules{
		Mapping: event.Mapping{Campaigns: t.Rules.Mapping.Campaigns}, Experiment: t.Rules.Experiment, Recurring: t.Rules.Recurring,
	}
	var enrolment *outcome.Enrolment
	var collector *outcome.Collector
	open := func(events []*event.Batch) (err error) {
		if enrolment, err = enrol(events); err != nil {
			return err
		}
		collector = outcome.NewCollector(t.Protocol, enrolment, rules)
		return nil
	}
	var whole *part
	if t.Protocol.IsTriggered() {
		whole, err = r.hold(ctx, f, open, func(b *event.Batch) { collector.Add(b) })
	} else {
		if err := open(nil); err != nil {
			return nil, err
		}
		whole, err = r.scan(ctx, f, collector.Add)
	}
	if err != nil {
		return nil, err
	}
	if whole.lines.RepeatTotals() {
		return nil, problem.Invalid.Errorf("%s has the same value on all lines of an order; return TRUE AS order_total beside it "+
			"if it is the whole order's, or FALSE AS order_total if it is each line's own", f.Name)
	}
	o, err := collector.Outcomes(ctx)
	if err != nil {
		return nil, err
	}
	// A row dated ahead, such as a scheduled order, must not make the count look complete later.
	if whole.latest != nil && whole.latest.After(t.Now) {
		whole.latest = new(t.Now.UTC())
	}
	if r.day == nil {
		o.Log.Days = nil // the events stand for whole periods, and their days mean nothing
	}
	o.Log.Report.File = f.Name
	o.Log.Latest, o.Log.FirstConversion, o.Log.LastConversion = whole.latest, whole.firstOrder, whole.lastOrder
	return o, o.Log.RequireMatch(enrolment, f.Name)
}

// scan turns a result's rows into events, and returns what they say together. It refuses a result that is not whole.
func (r *result) scan(ctx context.Context, f *tablefile.File, add func(*event.Batch)) (*part, error) {
	blocks, err := tablefile.Scan(ctx, f, r.fields, func(b *tablefile.Block) (*part, error) {
		p := &part{result: r, Block: b}
		for row := 0; row < b.Len() && p.err == nil; row++ {
			p.read(row)
		}
		add(&p.batch)
		return &part{rows: b.Len(), promised: p.promised, times: p.times, lines: p.lines}, p.err
	})
	if err != nil {
		return nil, err
	}
	whole := new(part)
	for _, p := range blocks {
		whole.rows, whole.promised = whole.rows+p.rows, p.promised
		whole.merge(p.times)
		whole.lines.Add(p.lines)
	}
	if whole.rows == 0 {
		return nil, f.NoRows()
	}
	if whole.rows != whole.promised {
		return nil, problem.Invalid.Errorf("%s has %s, but the query returned %s; download its whole result, once",
			f.Name, human.Quantity(whole.rows, "row"), human.Count(whole.promised))
	}
	return whole, nil
}

// hold is [result.scan], but shows all the events to first before it adds any.
func (r *result) hold(ctx context.Context, f *tablefile.File, first func([]*event.Batch) error, add func(*event.Batch)) (*part, error) {
	var mu sync.Mutex
	var held []*event.Batch
	whole, err := r.scan(ctx, f, func(b *event.Batch) {
		mu.Lock()
		defer mu.Unlock()
		held = append(held, b)
	})
	if err != nil {
		return nil, err
	}
	if err := first(held); err != nil {
		return nil, err
	}
	for _, b := range held {
		add(b)
	}
	return whole, nil
}

// result knows a result's columns.
type result struct {
	Test
	stamped         string
	zone, namedZone *time.Location
	periods         []period
	names           map[string]string // the plan's, by the result's

	customer, event, campaign, first, last, total, stamp *tablefile.Field
	counts, valued, values, fields                       []*tablefile.Field
	// The SQL of version 0.1.0 gave none of these, and its results are still read.
	email, unconverted, day                     *tablefile.Field
	orderLines, repeated, equalOrders, changing *tablefile.Field
	// moment is nil unless the test is triggered.
	moment *tablefile.Field
}

func (t Test) newResult(f *tablefile.File) (*result, error) {
	r := &result{Test: t, stamped: t.stamp(), zone: t.Protocol.Location(), namedZone: f.NamedZone(), periods: t.periods()}
	r.names = map[string]string{orderEvent: "", event.Sent: event.Sent, triggerEvent: outcome.EntryEvent}
	for i, guardrail := range t.Protocol.Guardrails {
		r.names[guardrailEvent(i)] = guardrail.Event
	}
	var err error
	column := func(name string) *tablefile.Field {
		field := f.Find(name)
		if field == nil && err == nil {
			err = problem.Invalid.Errorf("%s has no column %q; run this test's SQL in the warehouse, "+
				"and load all the columns of its result", f.Name, name)
		}
		r.fields = append(r.fields, field)
		return field
	}
	r.stamp, r.total = column("stamp"), column("result_rows")
	r.customer, r.event, r.campaign = column("customer_id"), column("event"), column("campaign")
	r.first, r.last = column("first_at"), column("last_at")
	for _, p := range r.periods {
		r.counts, r.valued = append(r.counts, column(p.Count)), append(r.valued, column(p.Valued))
		r.values = append(r.values, column(p.Value))
	}
	if f.Find("order_day") != nil {
		r.email, r.unconverted, r.day = column("email"), column("unconverted"), column("order_day")
		r.orderLines, r.repeated = column("order_lines"), column("repeated_lines")
		r.equalOrders, r.changing = column("equal_orders"), column("changing_orders")
	}
	if t.Protocol.IsTriggered() {
		r.moment = column("moment")
	}
	return r, err
}

// times are what the log says of its own reach.
type times struct{ latest, firstOrder, lastOrder *time.Time }

func (t *times) merge(other times) {
	keep := func(kept **time.Time, candidate *time.Time, better func(time.Time, time.Time) bool) {
		if candidate != nil && (*kept == nil || better(*candidate, **kept)) {
			*kept = candidate
		}
	}
	keep(&t.latest, other.latest, time.Time.After)
	keep(&t.firstOrder, other.firstOrder, time.Time.Before)
	keep(&t.lastOrder, other.lastOrder, time.Time.After)
}
