package warehouse

import (
	"context"
	"errors"
	"math"
	"time"

	"seglift/analysis/event"
	"seglift/analysis/outcome"
	"seglift/base/human"
	"seglift/base/problem"
	"seglift/table/tablefile"
)

// Outcomes reads the result of [Test.SQL]. Each row becomes the few events that have the same effect,
// so that matching ids and judging sends are left to the collector that every other log goes through.
func (t Test) Outcomes(ctx context.Context, f *tablefile.File, roster *outcome.Roster) (*outcome.Outcomes, error) {
	r, err := t.newResult(f)
	if err != nil {
		return nil, err
	}
	// The warehouse has applied the names already.
	rules := outcome.Rules{Mapping: event.Mapping{Campaigns: t.Rules.Mapping.Campaigns}, Experiment: t.Rules.Experiment, Recurring: t.Rules.Recurring}
	collector := outcome.NewCollector(t.Plan, roster, rules)
	blocks, err := tablefile.Scan(ctx, f, r.fields, func(b *tablefile.Block) (*part, error) {
		p := &part{result: r, Block: b}
		for row := 0; row < b.Len() && p.err == nil; row++ {
			p.read(row)
		}
		collector.Add(&p.batch)
		return &part{rows: b.Len(), promised: p.promised, times: p.times}, p.err
	})
	if err != nil {
		return nil, err
	}
	var whole part
	for _, p := range blocks {
		whole.rows, whole.promised = whole.rows+p.rows, p.promised
		whole.merge(p.times)
	}
	if whole.rows == 0 {
		return nil, f.NoRows()
	}
	if whole.rows != whole.promised {
		return nil, problem.Invalid.Errorf("%s has %s, but the query returned %s; download its whole result, once",
			f.Name, human.Quantity(whole.rows, "row"), human.Count(whole.promised))
	}
	o, err := collector.Outcomes(ctx)
	if err != nil {
		return nil, err
	}
	if whole.latest != nil && whole.latest.After(t.Now) { // a row dated ahead, such as a scheduled order, must not make the count look complete later
		whole.latest = new(t.Now.UTC())
	}
	o.Log.Report.File = f.Name
	o.Log.Days = nil // the events above stand for whole periods, and their days mean nothing
	o.Log.Latest, o.Log.FirstConversion, o.Log.LastConversion = whole.latest, whole.firstOrder, whole.lastOrder
	return o, o.Log.RequireMatch(roster, f.Name)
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
}

func (t Test) newResult(f *tablefile.File) (*result, error) {
	r := &result{Test: t, stamped: t.stamp(), zone: t.Plan.Location(), namedZone: f.NamedZone(), periods: t.periods(event.Instant)}
	r.names = map[string]string{orderEvent: "", event.Sent: event.Sent}
	for i, guardrail := range t.Plan.Guardrails {
		r.names[guardrailEvent(i)] = guardrail.Event
	}
	var err error
	column := func(name string) *tablefile.Field {
		field := f.Find(name)
		if field == nil && err == nil {
			err = problem.Invalid.Errorf("%s has no column %q; run this test's SQL in the warehouse, and load all the columns of its result", f.Name, name)
		}
		r.fields = append(r.fields, field)
		return field
	}
	r.stamp, r.total = column("stamp"), column("result_rows")
	r.customer, r.event, r.campaign, r.first, r.last = column("customer_id"), column("event"), column("campaign"), column("first_at"), column("last_at")
	for _, p := range r.periods {
		r.counts, r.valued, r.values = append(r.counts, column(p.Count)), append(r.valued, column(p.Valued)), append(r.values, column(p.Value))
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

// part reads one block. Its first error sticks.
type part struct {
	*result
	*tablefile.Block
	batch event.Batch
	err   error

	rows, promised int
	times
}

func (p *part) read(row int) {
	if string(p.Bytes(p.stamp, row)) != p.stamped {
		p.err = p.Errorf(p.stamp, row, "this result is of another test, or from before its send time or the mapping changed; run this test's present SQL")
		return
	}
	p.promised = int(p.number(p.total, row))
	kind := string(p.Bytes(p.event, row))
	first, last := p.time(p.first, row), p.time(p.last, row)
	if kind == latestEvent {
		p.merge(times{latest: p.instant(last)})
		return
	}
	id, err := p.ID(p.customer, row)
	name, known := p.names[kind]
	if !known {
		err = p.Errorf(p.event, row, "the query returns no event %.40q; load its result unchanged", kind)
	}
	p.err = errors.Join(p.err, err)
	e := event.Event{Customer: string(id), Name: name, Value: event.NoValue(), Experiment: p.Rules.Experiment}
	switch {
	case kind == orderEvent:
		p.merge(times{firstOrder: p.instant(first), lastOrder: p.instant(last)})
		fallthrough
	case kind != event.Sent:
		p.addPeriods(e, row)
	case first != nil && last != nil:
		if !p.Missing(p.campaign, row) {
			e.Campaign = string(p.Bytes(p.campaign, row))
		}
		e.Time = *first
		p.batch.Append(e)
		if e.Time = *last; *last != *first {
			p.batch.Append(e)
		}
	}
}

// addPeriods adds an event at the start of each period that had any, and a refund if the revenue was negative.
func (p *part) addPeriods(e event.Event, row int) {
	const precision = 1e6 // warehouses sum in any order, and the last digits must not look like news
	for i, period := range p.periods {
		e.Time = event.At(period.Start)
		revenue := math.Round(p.number(p.values[i], row)*precision) / precision
		if p.number(p.counts[i], row) > 0 {
			if e.Value = event.NoValue(); p.number(p.valued[i], row) > 0 {
				e.Value = max(revenue, 0)
			}
			p.batch.Append(e)
		}
		if revenue < 0 {
			e.Value = revenue
			p.batch.Append(e)
		}
	}
}

func (p *part) number(field *tablefile.Field, row int) float64 {
	value, err := p.Number(field, row)
	p.err = errors.Join(p.err, err)
	return value
}

func (p *part) time(field *tablefile.Field, row int) *event.Time {
	if p.Missing(field, row) {
		return nil
	}
	written, err := p.Time(field, row)
	p.err = errors.Join(p.err, err)
	return new(event.TimeOf(written, p.namedZone))
}

func (p *part) instant(t *event.Time) *time.Time {
	if t == nil {
		return nil
	}
	return new(time.UnixMicro(t.In(p.zone)).UTC())
}
