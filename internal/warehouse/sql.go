// Package warehouse reads customers and outcomes from a SQL warehouse.
//
// Event logs outgrow a machine long before customer lists do, so events stay where they are: [Test.SQL]
// filters them by the window, settles repeats and sums them by customer inside the warehouse, and
// [Test.Outcomes] takes the result into the same analysis as a file. A [Connection] runs that SQL on
// Trino or PostgreSQL. It is standard SQL, so a person can run it on any other warehouse.
package warehouse

import (
	"crypto/sha256"
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/template"
	"time"

	"seglift/analysis/event"
	"seglift/analysis/outcome"
	"seglift/design"
)

// Test is a plan, as amended, with the rules by which its events are understood.
type Test struct {
	Plan  *design.Protocol
	Rules outcome.Rules
	// Now is when the events are counted. No count can hold what happens after it.
	Now time.Time
}

// Events is a query for events, and what it returns.
type Events struct {
	Query string
	// Has holds those of [OptionalColumns] that the query returns, besides customer_id and its time.
	Has map[string]bool
	// TimeColumn is the SQL for the column of times, and TimeKind its type.
	TimeColumn string
	TimeKind   event.TimeKind

	// postgres asks for the query to be planned where it is used. PostgreSQL would otherwise copy the whole log first.
	postgres bool
}

// OptionalColumns are those that a query for events may return besides customer_id and timestamp.
var OptionalColumns = []string{"event", "value", "event_id", "order_id", "refunded", "cancelled", "campaign", "experiment_id"}

// ExampleEvents is a query for a person to fill in, whose times are of the given kind.
func ExampleEvents(kind event.TimeKind) Events {
	e := Events{TimeColumn: "happened_at", TimeKind: kind, Has: map[string]bool{}, Query: `  -- Name your own table and columns here, and put NULL for those that you lack.
  SELECT
    customer_id AS customer_id,
    occurred_at AS happened_at,
    NULL AS event,         -- NULL is the plan's conversion
    total AS value,        -- negative for a refund
    NULL AS event_id,
    order_id AS order_id,
    NULL AS refunded,      -- what has been paid back of this order
    FALSE AS cancelled,
    NULL AS campaign,      -- of an event named sent
    NULL AS experiment_id  -- of an event named sent
  FROM my_orders`}
	for _, column := range OptionalColumns {
		e.Has[column] = true
	}
	return e
}

// The events of a result, besides guardrails.
const (
	orderEvent  = "order"
	latestEvent = "latest"
)

func guardrailEvent(i int) string { return fmt.Sprint("guardrail ", i+1) }

//go:embed totals.sql
var totalsSQL string

var totals = template.Must(template.New("totals").Funcs(template.FuncMap{"text": literal, "list": literals}).Parse(totalsSQL))

// literal writes text as a string constant of standard SQL.
func literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func literals(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = literal(text)
	}
	return strings.Join(quoted, ", ")
}

// statement is what the template reads.
type statement struct {
	Events, Inlined, TimeColumn string
	Has                         map[string]bool
	From, To, Horizon           string
	Meanings, Guarded           []meaning
	Periods                     []period
	Experiment, Stamp           string
	OwnCampaigns                []string
	SendsWithin                 string // a condition on the times of sends, if they recur
}

type meaning struct{ Name, Expression string }

// Column returns a column as a type, or a NULL of it if the query has no such column.
func (s statement) Column(name, sqlType string) string {
	if !s.Has[name] {
		return "CAST(NULL AS " + sqlType + ")"
	}
	return "CAST(e." + name + " AS " + sqlType + ")"
}

// Text returns a column as text that is NULL when blank.
func (s statement) Text(name string) string {
	return "NULLIF(TRIM(" + s.Column(name, "VARCHAR") + "), '')"
}

// SQL returns the query that reduces events to one row for each customer and event. It mirrors [event.Settle] for a single load.
func (t Test) SQL(e Events) (string, error) {
	reach := outcome.Reach(t.Plan)
	s := statement{
		Events: bare(e.Query), TimeColumn: e.TimeColumn, Has: e.Has,
		From: timeLiteral(time.UnixMicro(reach.From).UTC(), e.TimeKind), To: timeLiteral(time.UnixMicro(reach.To).UTC(), e.TimeKind),
		Periods: t.periods(e.TimeKind), Experiment: t.Rules.Experiment, Stamp: t.stamp(),
	}
	s.Horizon = timeLiteral(outcome.Horizon(t.Plan, t.Now).UTC(), e.TimeKind)
	if t.Rules.Recurring {
		s.SendsWithin = s.Periods[1].Holds
	}
	s.Meanings, s.Guarded = t.meanings(e)
	if e.postgres {
		s.Inlined = "NOT MATERIALIZED "
	}
	for _, id := range slices.Sorted(maps.Keys(t.Rules.Mapping.Campaigns)) {
		if strings.EqualFold(t.Rules.Mapping.Campaigns[id].Experiment, t.Rules.Experiment) {
			s.OwnCampaigns = append(s.OwnCampaigns, id)
		}
	}
	var text strings.Builder
	err := totals.Execute(&text, s)
	return text.String(), err
}

// bare returns a query as it can stand inside another.
func bare(query string) string { return strings.TrimRight(query, "; \t\r\n") }

// meanings lists the names that mean something to the test, each with the SQL for its kind.
// guarded lists the kinds that a guardrail counts as well, each with the SQL for that guardrail.
func (t Test) meanings(e Events) (meanings, guarded []meaning) {
	names := t.Rules.Mapping.Translator(t.Plan)
	kinds := map[string]string{event.Refund: "refund", event.Cancellation: "cancellation", event.Sent: event.Sent, "": orderEvent}
	kinds[names.Meaning(t.Plan.Event)] = orderEvent
	for i, guardrail := range t.Plan.Guardrails {
		if kind, taken := kinds[names.Meaning(guardrail.Event)]; taken {
			guarded = append(guarded, meaning{kind, literal(guardrailEvent(i))})
		} else {
			kinds[names.Meaning(guardrail.Event)] = guardrailEvent(i)
		}
	}
	campaigns := slices.Sorted(maps.Keys(t.Rules.Mapping.Campaigns))
	for _, name := range slices.Compact(slices.Sorted(slices.Values(append(names.Known(), slices.Collect(maps.Keys(kinds))...)))) {
		if kind, ok := kinds[names.Translate(event.Label{Name: name, Route: event.ViaFile}).Name]; ok {
			meanings = append(meanings, meaning{name, literal(kind)})
		} else if e.Has["campaign"] && len(campaigns) > 0 && names.Translate(event.Label{Name: name, Campaign: campaigns[0]}).Name == event.Sent {
			meanings = append(meanings, meaning{name, "CASE WHEN CAST(e.campaign AS VARCHAR) IN (" + literals(campaigns) + ") THEN 'sent' END"})
		}
	}
	return meanings, guarded
}

// period is the window before the send, or one wave's, and its columns in the result: how many events,
// how many of those have a value, and their sum.
type period struct {
	design.Period
	Count, Valued, Value string
	Holds                string // the SQL condition for an event in it
}

func (t Test) periods(kind event.TimeKind) []period {
	periods := []period{{Period: t.Plan.PrePeriod(), Count: "events_before", Valued: "valued_before", Value: "value_before"}}
	for wave := range t.Plan.Waves.Count {
		periods = append(periods, period{
			Period: t.Plan.WindowOf(wave), Count: fmt.Sprint("events_", wave+1), Valued: fmt.Sprint("valued_", wave+1), Value: fmt.Sprint("value_", wave+1),
		})
	}
	for i := range periods {
		p := &periods[i]
		start, end := timeLiteral(p.Start, kind), timeLiteral(p.End, kind)
		p.Holds = "happened >= " + start + " AND happened < " + end
		if kind == event.Date && start == end && i > 0 {
			p.Holds = "happened = " + start // the day of the send counts, however short the window
		}
	}
	return periods
}

// timeLiteral writes a time for comparison with a column of that kind: as an instant, or as its own zone's clock or date.
func timeLiteral(t time.Time, kind event.TimeKind) string {
	const clock = "2006-01-02 15:04:05.999"
	switch kind {
	case event.Date:
		return "DATE '" + t.Format(time.DateOnly) + "'"
	case event.Local:
		return "TIMESTAMP '" + t.Format(clock) + "'"
	default:
		return "CAST('" + t.UTC().Format(clock) + "+00:00' AS TIMESTAMP WITH TIME ZONE)"
	}
}

// stamp is a digest of all that the SQL takes from the test.
func (t Test) stamp() string {
	p := t.Plan
	text, _ := json.Marshal([]any{p.SendAt.UTC(), p.Window, p.Waves, p.Plan.TimeZone, p.Event, p.Guardrails, t.Rules.Experiment, t.Rules.Mapping})
	return fmt.Sprintf("test-%.6x", sha256.Sum256(text))
}
