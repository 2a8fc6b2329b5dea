package tracking

import (
	"cmp"
	"encoding/json"
	"io"
	"time"

	"seglift/analysis/event"
	"seglift/base/problem"
	"seglift/table"
)

// Call is one of the calls of Segment's HTTP tracking API, and the type of a [Message].
type Call string

// Segment's calls. Only track and identify calls say anything that a test can use.
const (
	TrackCall    Call = "track"
	IdentifyCall Call = "identify"
	BatchCall    Call = "batch"
)

// Calls returns every call that a Segment client may make.
func Calls() []Call {
	return []Call{TrackCall, IdentifyCall, "page", "screen", "group", "alias", BatchCall}
}

// Batch is the body of Segment's batch call.
type Batch struct {
	Batch []Message `json:"batch"`
	Envelope
}

// Received is what one of Segment's calls held, with a report of the messages that gave nothing.
type Received struct {
	Events   []event.Event
	Profiles []Profile
	Report   table.Report
	// Faulty counts the messages that were unreadable in whole or in part, and not just of no interest.
	Faulty int
}

const segmentShape = `{"type": "track", "userId", "event", "properties", "timestamp", "messageId"}, a list of those, or {"batch": [those]}`

// ReadSegment reads a message, a batch or a plain list of messages, whichever call it came by: the webhook destination
// posts all of them to one address. A faulty message is refused if it came alone. Among others it is set aside
// and reported, because Segment drops the whole of a batch that is refused.
func ReadSegment(body io.Reader, call Call, now time.Time) (*Received, error) {
	var sent segmentBody
	if err := decode(json.NewDecoder(body), &sent, segmentShape); err != nil {
		return nil, err
	}
	if sent.Messages != nil {
		return readBatch(sent, call, now)
	}
	if call == BatchCall && sent.Type == "" {
		return nil, problem.Fieldf("batch", "is required: a list of Segment's calls")
	}
	received := &Received{Report: table.NewReport(string(call), 1)}
	return received, received.add(sent.Message, call, now)
}

// segmentBody is a lone message, or else some messages and the [Envelope] that they share.
type segmentBody struct {
	Message
	Messages []json.RawMessage `json:"batch"`
}

func (b *segmentBody) UnmarshalJSON(data []byte) error {
	if data[0] == '[' {
		return json.Unmarshal(data, &b.Messages)
	}
	type object segmentBody
	return json.Unmarshal(data, (*object)(b))
}

func readBatch(batch segmentBody, call Call, now time.Time) (*Received, error) {
	if err := checkCount(len(batch.Messages)); err != nil {
		return nil, err
	}
	if call == BatchCall {
		call = TrackCall
	}
	received := &Received{Report: table.NewReport(string(BatchCall), len(batch.Messages))}
	for _, data := range batch.Messages {
		message := Message{Envelope: batch.Envelope} // what the message says itself is read over this
		if json.Unmarshal(data, &message) != nil {
			received.setAsideFaulty("that are not in Segment's format")
			continue
		}
		// A retried batch may hold messages that were stamped for an earlier attempt.
		message.SentAt = cmp.Or(batch.SentAt, message.SentAt)
		if faults := problem.All(received.add(message, call, now)); len(faults) > 0 {
			received.setAsideFaulty("with an unusable " + faults[0].Field)
		}
	}
	return received, nil
}

func (r *Received) setAsideFaulty(reason string) {
	r.Report.Skip(reason, 1)
	r.Faulty++
}

// add takes in a message, which is of the call's type unless it has its own.
func (r *Received) add(m Message, call Call, now time.Time) error {
	switch cmp.Or(m.Type, call) {
	case TrackCall:
		return r.addTrack(m, now)
	case IdentifyCall:
		return r.addIdentify(m, now)
	default:
		r.Report.Skip("that are not track calls", 1)
		return nil
	}
}

func (r *Received) addTrack(m Message, now time.Time) error {
	if m.Event == "" {
		return problem.Fieldf("event", "is required: the event's name, such as Order Completed")
	}
	p := m.Properties
	own := Event{
		CustomerID: cmp.Or(m.UserID, Text(m.Context.Traits.Email), Text(p.Email)),
		Email:      string(cmp.Or(m.Context.Traits.Email, p.Email)),
		Event:      m.Event, Timestamp: m.writtenTime(now), EventID: m.MessageID, OrderID: p.orderID(),
		Campaign: Text(cmp.Or(p.CampaignID, p.Campaign)), ExperimentID: string(p.ExperimentID), Currency: p.currency(),
	}
	if m.UserID != "" { // an address among the properties may be someone else's, as in an invitation
		own.Email = string(m.Context.Traits.Email)
	}
	if table.ID(string(own.CustomerID)) == "" {
		r.Report.Skip("from anonymous visitors", 1)
		return nil
	}
	value, priced := p.amount()
	own.Value = value
	converted, fault := own.convert()
	if fault != nil {
		return fault
	}
	if !priced {
		r.warnOfUnpricedProducts()
	}
	converted.Total, converted.Unpriced = true, !priced
	if correction := m.clockCorrection(now); correction != 0 && converted.Time.Kind == event.Instant {
		if converted.EventID == "" && converted.OrderID == "" {
			// Its time is all that tells a retry for a repeat, and each retry is corrected differently.
			converted.EventID = own.Event + " at " + own.Timestamp
		}
		converted.Time.Micros += correction.Microseconds()
	}
	r.Events = append(r.Events, converted)
	return nil
}

func (r *Received) warnOfUnpricedProducts() {
	r.Faulty++
	if len(r.Report.Warnings) == 0 {
		r.Report.Warnings = append(r.Report.Warnings, problem.Warningf("unpriced_products",
			"An order or a refund has no amount and lists products without a price, so its worth is not known. "+
				"Send its total, or each product's price."))
	}
}
