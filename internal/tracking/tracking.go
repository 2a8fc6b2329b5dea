// Package tracking reads the JSON in which events reach the service: seglift's own, and
// the calls of Segment's HTTP tracking API.
package tracking

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"seglift/analysis/event"
	"seglift/base/human"
	"seglift/base/problem"
	"seglift/table"
	"seglift/table/orders"
	"seglift/table/vocabulary"
)

const (
	// MaxEvents bounds one request. More belong in a file.
	MaxEvents = 100_000
	// maxText bounds an id or a name, in bytes.
	maxText = 1024
	// maxFaults is how many of a request's faults are reported.
	maxFaults = 10
)

// Text is a JSON string or number. A number keeps its digits, however many there are.
type Text string

// UnmarshalJSON implements [json.Unmarshaler].
func (t *Text) UnmarshalJSON(data []byte) error {
	if data[0] == '-' || '0' <= data[0] && data[0] <= '9' {
		*t = Text(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(t))
}

// Request is the body of seglift's own call.
type Request struct {
	Events []Event `json:"events"`
}

// Event is one event of a [Request].
type Event struct {
	CustomerID   Text     `json:"customer_id" doc:"A string or a number."`
	Email        string   `json:"email,omitempty" doc:"The customer's address, by which they are found if customer_id is not known."`
	Timestamp    string   `json:"timestamp" doc:"Such as 2026-03-05T12:00:00Z. Without an offset, it is in each plan's time zone."`
	Event        string   `json:"event,omitempty" doc:"Such as purchase, unsubscribe or sent. The default is purchase."`
	Value        *float64 `json:"value,omitempty" doc:"The order's value. A negative one is a refund."`
	Currency     string   `json:"currency,omitempty" doc:"Of the value, such as EUR. The default is each plan's currency."`
	OrderTotal   bool     `json:"order_total,omitempty" doc:"Says that the value is the whole order's, so that events with its order_id are not summed."`
	EventID      Text     `json:"event_id,omitempty" doc:"An event with an id that was seen before is a repeat."`
	OrderID      Text     `json:"order_id,omitempty" doc:"Events with one order_id are its lines, and are summed."`
	Campaign     Text     `json:"campaign,omitempty" doc:"Of a sent event: the campaign that was sent."`
	ExperimentID string   `json:"experiment_id,omitempty" doc:"Of a sent event: the experiment that it belongs to, followed by /rollout if its roll-out was sent."`
}

// Read returns the events of a [Request], or refuses them all.
func Read(body io.Reader) ([]event.Event, error) {
	var request Request
	decoder := json.NewDecoder(body)
	decoder.DisallowUnknownFields() // a misspelled value would otherwise be lost in silence
	const shape = `{"events": [{"customer_id", "timestamp", "event", "value", "event_id", "order_id", "campaign", "experiment_id"}]}`
	if err := decode(decoder, &request, shape); err != nil {
		return nil, err
	}
	if request.Events == nil {
		return nil, problem.Fieldf("events", "is required: a list of events, each with a customer_id and a timestamp")
	}
	if err := checkCount(len(request.Events)); err != nil {
		return nil, err
	}
	events := make([]event.Event, len(request.Events))
	var faults []error
	for i, e := range request.Events {
		var fault *problem.Error
		events[i], fault = e.convert()
		if fault != nil && len(faults) < maxFaults {
			faults = append(faults, problem.Fieldf(fmt.Sprintf("events[%d].%s", i, fault.Field), "%s", fault.Message))
		}
	}
	return events, errors.Join(faults...)
}

func (e Event) convert() (event.Event, *problem.Error) {
	converted := event.Event{
		Customer: table.ID(string(e.CustomerID)), Name: strings.TrimSpace(e.Event), Value: event.NoValue(),
		EventID: string(e.EventID), OrderID: string(e.OrderID),
		Email: table.ID(e.Email), Currency: vocabulary.Currency(e.Currency), Total: e.OrderTotal,
		Campaign: strings.TrimSpace(string(e.Campaign)), Experiment: strings.TrimSpace(e.ExperimentID),
	}
	if e.Value != nil {
		converted.Value = *e.Value
	}
	fault := func(field, format string, args ...any) (event.Event, *problem.Error) {
		return converted, &problem.Error{Kind: problem.Invalid, Field: field, Message: fmt.Sprintf(format, args...)}
	}
	for _, text := range [...]struct{ field, value string }{
		{"customer_id", converted.Customer}, {"timestamp", e.Timestamp}, {"event", converted.Name}, {"event_id", converted.EventID},
		{"order_id", converted.OrderID}, {"campaign", converted.Campaign}, {"experiment_id", converted.Experiment},
		{"email", converted.Email}, {"currency", converted.Currency},
	} {
		if tooLong := checkLength(text.field, text.value); tooLong != nil {
			return converted, tooLong
		}
	}
	if converted.Email == converted.Customer || !strings.Contains(converted.Email, "@") {
		converted.Email = ""
	}
	if converted.Customer == "" {
		return fault("customer_id", "is required: the customer's id, as in the customer file")
	}
	if math.Abs(converted.Value) > orders.MaxAmount { // a call cannot be taken back, and would spoil its readouts for good
		return fault("value", "%g is too large for an order, and may be a barcode; send the value in whole units of its currency",
			converted.Value)
	}
	var err error
	if converted.Time, err = event.ParseTime(e.Timestamp); err != nil {
		return fault("timestamp", "cannot read %q as a time; write it like 2026-03-05T12:00:00Z", e.Timestamp)
	}
	return converted, nil
}

func checkLength(field, text string) *problem.Error {
	if len(text) <= maxText {
		return nil
	}
	message := fmt.Sprintf("is longer than %s bytes; send something shorter", human.Count(maxText))
	return &problem.Error{Kind: problem.Invalid, Field: field, Message: message}
}

func checkCount(events int) error {
	if events > MaxEvents {
		return problem.TooLarge.Errorf("one request takes up to %s events; send them in parts, or upload a file", human.Count(MaxEvents))
	}
	return nil
}

// decode reads one JSON value and nothing after it. shape tells the sender what was expected.
func decode[T any](decoder *json.Decoder, into *T, shape string) error {
	err := decoder.Decode(into)
	if err == nil && decoder.More() {
		err = errors.New("more follows the first JSON value")
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return problem.Fieldf(cmp.Or(wrong.Field, "body"), "cannot be a JSON %s; send %s", wrong.Value, shape)
	}
	if err != nil {
		return unreadable{problem.Invalid.Errorf("cannot read the request: %s; send %s", strings.TrimPrefix(err.Error(), "json: "), shape), err}
	}
	return nil
}

// unreadable keeps the reader's own error, such as a limit on size, behind a refusal.
type unreadable struct{ refusal, cause error }

func (u unreadable) Error() string   { return u.refusal.Error() }
func (u unreadable) Unwrap() []error { return []error{u.refusal, u.cause} }
