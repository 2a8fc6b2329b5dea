package impact

import (
	"cmp"
	"context"
	"time"

	"seglift/analysis"
	"seglift/analysis/covariate"
	"seglift/analysis/outcome"
	"seglift/analysis/programme"
	"seglift/base/problem"
	"seglift/design"
	"seglift/internal/eventlog"
	"seglift/internal/report/wording"
)

// historyDays is how far before the holdout's start orders are used to narrow the intervals.
const historyDays = 180

// counting is the slow part of one report.
type counting struct {
	*Service
	*Scope
	rules     outcome.Rules
	confirmed bool
}

// counts is what the orders and the plans say of a period. It is shared through the cache.
type counts struct {
	// Impact has all that does not depend on margins and sends.
	programme.Impact
	spending
}

// protocol describes the holdout as a test with one segment, so that orders are counted and checked as any test's are.
func (c counting) protocol(period design.Period) *design.Protocol {
	plan, plans := design.Defaults(), c.plans()
	plan.Event = cmp.Or(agreed(plans, func(p *design.Protocol) string { return p.Event }), plan.Event)
	if len(plans) > 0 {
		plan.Currency = plans[0].Currency
	}
	plan.TimeZone, plan.Guardrails, plan.Margin = c.Start.Location().String(), nil, 1
	plan.Arms = design.Shares{Tailored: 1 - c.Holdout.Share, Holdout: c.Holdout.Share}
	plan.Segments = []design.Segment{{Name: "everyone"}}
	return plan.Protocol().Over(period, 1)
}

func (c counting) historyPeriod() design.Period {
	return design.Period{Start: c.Holdout.From.AddDate(0, 0, -historyDays), End: c.Holdout.From}
}

func (c counting) interest(period design.Period, horizon time.Time) eventlog.Interest {
	protocol := c.protocol(period)
	return eventlog.Interest{Horizon: horizon, Span: outcome.Reach(protocol), Concerns: outcome.Concerns(protocol, c.rules)}
}

func (c counting) during() eventlog.Interest {
	return c.interest(c.Period, outcome.Horizon(c.protocol(c.Period), c.db.Now()))
}

// history sees nothing after the holdout began, not even the refund of an earlier order.
func (c counting) history() eventlog.Interest { return c.interest(c.historyPeriod(), c.Holdout.From) }

func (c counting) collect(
	ctx context.Context, p *population, period design.Period, horizon time.Time,
) (*outcome.Collector, *outcome.Outcomes, error) {
	collector := outcome.NewCollector(c.protocol(period), p.Enrolment, c.rules)
	if err := c.from.Events.Log.Scan(ctx, "", horizon, collector); err != nil {
		return nil, nil, err
	}
	outcomes, err := collector.Outcomes(ctx)
	return collector, outcomes, err
}

func (c counting) count(ctx context.Context) (*counts, error) {
	p, err := c.population(ctx)
	if err != nil {
		return nil, err
	}
	collector, outcomes, err := c.collect(ctx, p, c.Period, c.during().Horizon)
	if err != nil {
		return nil, err
	}
	protocol := c.protocol(c.Period)
	counted := &counts{Impact: programme.Impact{
		Holdout: c.Holdout.Number, Share: c.Holdout.Share, From: c.Start, To: c.End, Event: protocol.Event, Currency: protocol.Currency,
		LeftOut: p.Len() - len(p.groups.Rows),
	}}
	if counted.spending, err = c.spending(ctx, p, collector.Purchases()); err != nil {
		return nil, err
	}
	readout, err := analysis.Analyze(ctx, protocol, p.Enrolment, outcomes, analysis.Conditions{Now: c.End, ConfirmComplete: c.confirmed})
	if err != nil {
		return nil, err
	}
	hasMoney := counted.checkCurrencies(c.plans())
	if !counted.checkOrders(wording.Word(readout), outcomes, p) {
		return counted, nil
	}

	_, history, err := c.collect(ctx, p, c.historyPeriod(), c.history().Horizon)
	if err != nil {
		return nil, err
	}
	p.groups.History = []covariate.Column{{Values: history.Orders}}
	if history.Revenue != nil {
		p.groups.History = append(p.groups.History, covariate.Column{Values: history.Revenue})
	}
	orders := p.groups.Compare(outcomes.Orders)
	counted.OrdersPerCustomer, counted.Adjusted = new(orders.Interval()), orders.Adjusted
	if hasMoney && counted.checkAmounts(outcomes) {
		counted.RevenuePerCustomer = new(p.groups.Compare(outcomes.Revenue).Interval())
	}
	return counted, nil
}

func (c *counts) withhold(code, format string, args ...any) {
	c.Withheld = append(c.Withheld, problem.Warningf(code, format, args...))
}

func (c *counts) warn(code, format string, args ...any) {
	c.Warnings = append(c.Warnings, problem.Warningf(code, format, args...))
}
