// Package warehouse reads customers and outcomes from a SQL warehouse.
//
// Event logs outgrow a machine long before customer lists do, so events stay where they are: [Test.SQL]
// filters them by the window, settles repeats and sums them by customer inside the warehouse, and
// [Test.Outcomes] takes the result into the same analysis as a file. A [Connection] runs that SQL on
// Trino or PostgreSQL. A person can run it on another warehouse, in its [Dialect].
package warehouse

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"time"

	"seglift/analysis/event"
	"seglift/analysis/outcome"
	"seglift/design"
	"seglift/table/vocabulary"
)

// Test is a plan, as amended, with the rules by which its events are understood.
type Test struct {
	Protocol *design.Protocol
	Rules    outcome.Rules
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
	Dialect    Dialect

	// postgres asks for the query to be planned where it is used. PostgreSQL would otherwise copy the whole log first.
	postgres bool
}

// OptionalColumns are those that a query for events may return besides customer_id and timestamp.
var OptionalColumns = []string{
	"email", "event", "value", "currency", "event_id", "order_id", "order_total", "refunded", "cancelled", "campaign", "experiment_id",
}

const exampleQuery = `  -- Name your own table and columns here, and leave NULL for those that you lack.
  SELECT
    customer_id AS customer_id,
    occurred_at AS happened_at,
    total AS value, -- negative for a refund
    order_id AS order_id,
    CAST(NULL AS %[3]s) AS order_total, -- TRUE if the value is the whole order's, FALSE if it is the line's
    CAST(NULL AS %[1]s) AS currency, -- NULL is the plan's
    CAST(NULL AS %[2]s) AS refunded, -- what has been paid back of this order
    FALSE AS cancelled,
    CAST(NULL AS %[1]s) AS email,
    CAST(NULL AS %[1]s) AS event, -- NULL is the plan's conversion
    CAST(NULL AS %[1]s) AS event_id,
    CAST(NULL AS %[1]s) AS campaign, -- of an event named sent
    CAST(NULL AS %[1]s) AS experiment_id -- of an event named sent
  FROM my_orders`

// ExampleEvents is a query for a person to fill in, whose times are of the given kind.
func ExampleEvents(kind event.TimeKind, d Dialect) Events {
	e := Events{TimeColumn: "happened_at", TimeKind: kind, Dialect: d, Has: map[string]bool{}}
	e.Query = fmt.Sprintf(exampleQuery, d.TextType, d.NumberType, d.FlagType)
	for _, column := range OptionalColumns {
		e.Has[column] = true
	}
	return e
}

// The events of a result, besides guardrails.
const (
	orderEvent   = "order"
	latestEvent  = "latest"
	triggerEvent = "trigger"
)

func guardrailEvent(i int) string { return fmt.Sprint("guardrail ", i+1) }

//go:embed totals.sql
var totalsSQL string

var totals = template.Must(template.New("totals").Parse(totalsSQL))

// statement is what the template reads.
type statement struct {
	Dialect
	Events, Inlined, TimeColumn string
	Has                         map[string]bool
	From, To, Horizon, Day      string
	Meanings, Guarded, Rates    []meaning
	Periods                     []period
	Experiment, Stamp           string
	OwnCampaigns                []string
	SendsWithin                 string // a condition on the times of sends, if they recur
	EntriesWithin               string // a condition on the times of triggers, if the test has any
}

// meaning is one branch of a CASE.
type meaning struct{ Name, Expression string }

// column returns a column as a type, or a NULL of it if the query has no such column.
func (s statement) column(name, sqlType string) string {
	if !s.Has[name] && name != "customer_id" {
		return "CAST(NULL AS " + sqlType + ")"
	}
	return "CAST(e." + name + " AS " + sqlType + ")"
}

// Number returns a column as a floating-point number.
func (s statement) Number(name string) string { return s.column(name, s.NumberType) }

// Text returns a column as text that is NULL when blank.
func (s statement) Text(name string) string {
	return "NULLIF(TRIM(" + s.column(name, s.TextType) + "), '')"
}

// Flag returns a column of booleans as 1, 0 or NULL.
func (s statement) Flag(name string) string {
	return "CASE " + s.column(name, s.FlagType) + " WHEN TRUE THEN 1 WHEN FALSE THEN 0 END"
}

// WithoutHash drops the # that a shop puts before an id.
func (statement) WithoutHash(column string) string {
	return fmt.Sprintf("CASE WHEN %[1]s LIKE '#%%' THEN SUBSTRING(%[1]s, 2) ELSE %[1]s END", column)
}

// ByOrder is the window of an order and its refunds. Not every warehouse lets a window be named.
func (statement) ByOrder() string { return "PARTITION BY s.customer_id, s.order_key, s.alone" }

// SQL returns the query that reduces events to one row for each customer, event and day. It mirrors [event.Settle] for a single file.
func (t Test) SQL(e Events) (string, error) {
	reach := outcome.Reach(t.Protocol)
	s := statement{
		Dialect: e.Dialect, Events: bare(e.Query), TimeColumn: e.TimeColumn, Has: e.Has,
		From: e.time(time.UnixMicro(reach.From).UTC()), To: e.time(time.UnixMicro(reach.To).UTC()),
		Horizon: e.time(outcome.Horizon(t.Protocol, t.Now).UTC()), Day: e.Dialect.date("happened", e.TimeKind, t.Protocol.Location()),
		Periods: t.periods(), Rates: t.rates(), Experiment: t.Rules.Experiment, Stamp: t.stamp(),
	}
	for i := range s.Periods {
		s.Periods[i].Holds = e.within(s.Periods[i].Period, i > 0)
	}
	if t.Rules.Recurring {
		s.SendsWithin = s.Periods[1].Holds
	}
	if t.Protocol.IsTriggered() {
		s.EntriesWithin = e.touching(t.Protocol.Entries())
		s.Periods[1].Holds = e.touching(s.Periods[1].Period)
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

func (e Events) time(t time.Time) string { return e.Dialect.time(t, e.TimeKind) }

// within returns the SQL condition for an event in a period.
func (e Events) within(p design.Period, isWave bool) string {
	start, end := e.time(p.Start), e.time(p.End)
	if e.TimeKind == event.Date && start == end && isWave {
		return "happened = " + start // the day of the send counts, however short the window
	}
	return "happened >= " + start + " AND happened < " + end
}

// touching is [Events.within], but takes in every date that has any part in the period.
func (e Events) touching(p design.Period) string {
	if e.TimeKind == event.Date {
		return "happened >= " + e.time(p.Start) + " AND happened <= " + e.time(p.End.Add(-time.Microsecond))
	}
	return e.within(p, false)
}

// rates lists the currencies that can be converted, each with its rate. No currency at all is the plan's.
func (t Test) rates() (rates []meaning) {
	currencies := []string{"", t.Protocol.Currency}
	for pair := range t.Rules.Mapping.Rates {
		from, to, _ := strings.Cut(pair, "/")
		currencies = append(currencies, vocabulary.Currency(from), vocabulary.Currency(to))
	}
	for _, code := range slices.Compact(slices.Sorted(slices.Values(currencies))) {
		if rate := t.Rules.Mapping.Rates.Between(code, t.Protocol.Currency); rate != event.NoRate {
			rates = append(rates, meaning{code, strconv.FormatFloat(float64(rate), 'E', -1, 64)})
		}
	}
	return rates
}

// bare returns a query as it can stand inside another.
func bare(query string) string { return strings.TrimRight(query, "; \t\r\n") }

// meanings lists the names that mean something to the test, each with the SQL for its kind.
// guarded lists the kinds that a guardrail counts as well, each with the SQL for that guardrail.
func (t Test) meanings(e Events) (meanings, guarded []meaning) {
	names, literal := t.Rules.Mapping.Translator(t.Protocol), e.Dialect.Literal
	kinds := map[string]string{event.Refund: "refund", event.Cancellation: "cancellation", event.Sent: event.Sent, "": orderEvent}
	kinds[names.Meaning(t.Protocol.Event)] = orderEvent
	for i, guardrail := range t.Protocol.Guardrails {
		if kind, taken := kinds[names.Meaning(guardrail.Event)]; taken {
			guarded = append(guarded, meaning{kind, literal(guardrailEvent(i))})
		} else {
			kinds[names.Meaning(guardrail.Event)] = guardrailEvent(i)
		}
	}
	if t.Protocol.IsTriggered() {
		trigger := names.Meaning(t.Protocol.Trigger.Event)
		kinds[trigger] = cmp.Or(kinds[trigger], triggerEvent)
	}
	campaigns := slices.Sorted(maps.Keys(t.Rules.Mapping.Campaigns))
	for _, name := range slices.Compact(slices.Sorted(slices.Values(append(names.Known(), slices.Collect(maps.Keys(kinds))...)))) {
		if kind, ok := kinds[names.Translate(event.Label{Name: name, Route: event.ViaFile}).Name]; ok {
			meanings = append(meanings, meaning{name, literal(kind)})
		} else if e.Has["campaign"] && len(campaigns) > 0 &&
			names.Translate(event.Label{Name: name, Campaign: campaigns[0]}).Name == event.Sent {
			isMapped := "CAST(e.campaign AS " + e.Dialect.TextType + ") IN (" + e.Dialect.Literals(campaigns) + ")"
			meanings = append(meanings, meaning{name, "CASE WHEN " + isMapped + " THEN 'sent' END"})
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

func (t Test) periods() []period {
	periods := []period{{Period: t.Protocol.PrePeriod(), Count: "events_before", Valued: "valued_before", Value: "value_before"}}
	for wave := range t.Protocol.Waves.Count {
		periods = append(periods, period{
			Period: t.Protocol.WindowOf(wave), Count: fmt.Sprint("events_", wave+1), Valued: fmt.Sprint("valued_", wave+1),
			Value: fmt.Sprint("value_", wave+1),
		})
	}
	return periods
}

// stamp is a digest of all that the SQL takes from the test.
func (t Test) stamp() string {
	p := t.Protocol
	text, _ := json.Marshal([]any{
		p.SendAt.UTC(), p.Window, p.Waves, p.Plan.TimeZone, p.Event, p.Guardrails, t.Rules.Experiment, t.Rules.Mapping,
	})
	if p.IsTriggered() {
		text = fmt.Append(text, p.Trigger.Event, p.Trigger.Until.UnixMicro())
	}
	return fmt.Sprintf("test-%.6x", sha256.Sum256(text))
}
