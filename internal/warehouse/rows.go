package warehouse

import (
	"errors"
	"math"
	"slices"
	"time"

	"seglift/analysis/event"
	"seglift/analysis/outcome"
	"seglift/table/orders"
	"seglift/table/tablefile"
)

// part reads one block. Its first error sticks.
type part struct {
	*result
	*tablefile.Block
	batch event.Batch
	err   error

	rows, promised int
	times
	lines orders.LineCounts
}

func (p *part) read(row int) {
	if string(p.Bytes(p.stamp, row)) != p.stamped {
		p.err = p.Errorf(p.stamp, row, "this result is of another test, or from before its send time or the mapping changed; "+
			"run this test's present SQL")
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
	e := event.Event{Customer: string(id), Email: p.text(p.email, row), Name: name, Value: event.NoValue(), Experiment: p.Rules.Experiment}
	switch {
	case kind == orderEvent:
		p.merge(times{firstOrder: p.instant(first), lastOrder: p.instant(last)})
		p.addOrders(e, row, first != nil)
	case kind == triggerEvent && first != nil:
		e.Time = *first
		p.batch.Append(e)
	case kind != event.Sent:
		p.addPeriods(e, row, time.Time{})
	case first != nil && last != nil:
		e.Campaign, e.Time = p.text(p.campaign, row), *first
		p.batch.Append(e)
		e.Time = *last
		if *last != *first {
			p.batch.Append(e)
		}
	}
}

// addOrders adds a customer's orders and refunds of one day. With bought, there was an order.
func (p *part) addOrders(e event.Event, row int, bought bool) {
	if p.day == nil {
		p.addPeriods(e, row, time.Time{})
		return
	}
	count := func(field *tablefile.Field) int { return int(p.number(field, row)) }
	p.lines.Add(orders.LineCounts{
		Lines: count(p.orderLines), Repeats: count(p.repeated), Equal: count(p.equalOrders), Changing: count(p.changing),
	})

	written, err := p.Time(p.day, row)
	p.err = errors.Join(p.err, err)
	year, month, day := time.UnixMicro(event.TimeOf(written, p.namedZone).Micros).UTC().Date()
	midnight := outcome.StartOfDay(year, month, day, p.zone)
	if p.addPeriods(e, row, midnight) || !bought {
		return
	}
	// An order outside the periods still shows that the log has its day.
	for _, at := range []time.Time{midnight, outcome.StartOfDay(year, month, day+1, p.zone).Add(-time.Microsecond)} {
		if !slices.ContainsFunc(p.periods, func(period period) bool { return !at.Before(period.Start) && at.Before(period.End) }) {
			e.Time = event.At(at)
			p.batch.Append(e)
			return
		}
	}
}

// addPeriods adds each period's events, as near to a time as it can, and a refund if the revenue
// was negative. It reports whether any period had an event.
func (p *part) addPeriods(e event.Event, row int, near time.Time) (added bool) {
	const precision = 1e6   // warehouses sum in any order, and the last digits must not look like news
	const mostEvents = 1000 // of one customer in one day; it keeps a wrong cell from filling the memory
	for i, period := range p.periods {
		e.Time.Micros = min(max(near.UnixMicro(), period.Start.UnixMicro()), period.End.UnixMicro()-1)
		if p.moment != nil && !p.Missing(p.moment, row) {
			e.Time = *p.time(p.moment, row)
		}
		revenue := math.Round(p.number(p.values[i], row)*precision) / precision
		if sum := p.number(p.values[i], row); math.Abs(sum) > orders.MaxAmount {
			p.err = errors.Join(p.err, p.Errorf(p.values[i], row,
				"%g is too large for the orders of customer %.60q, and may be a barcode; "+
					"correct it or leave it out of the query", sum, e.Customer))
		}
		e.Value = event.NoValue()
		if p.number(p.valued[i], row) > 0 {
			e.Value = max(revenue, 0)
		}
		for n := 0.0; n < min(p.number(p.counts[i], row), mostEvents); n++ {
			p.batch.Append(e)
			added, e.Value = true, event.NoValue()
		}
		if revenue < 0 {
			e.Value = revenue
			p.batch.Append(e)
		}
		if currency := p.text(p.unconverted, row); currency != "" && !math.IsNaN(revenue) {
			unconverted := e // the collector has no rate for it either, and so counts it without adding it
			unconverted.Value, unconverted.Currency = -1, currency
			p.batch.Append(unconverted)
		}
	}
	return added
}

func (p *part) text(field *tablefile.Field, row int) string {
	if field == nil || p.Missing(field, row) {
		return ""
	}
	return string(p.Bytes(field, row))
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
