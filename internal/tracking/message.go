package tracking

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strings"
	"time"

	"seglift/table/notation"
)

// Message is what seglift reads of one of Segment's calls. Other fields are ignored.
type Message struct {
	Type              Call       `json:"type,omitempty" doc:"Only track and identify calls are kept."`
	MessageID         Text       `json:"messageId,omitempty" doc:"A message with an id that was seen before is a repeat."`
	UserID            Text       `json:"userId,omitempty" doc:"The customer. The default is an address in the traits or properties."`
	Event             string     `json:"event,omitempty" doc:"Required of a track call."`
	Timestamp         string     `json:"timestamp,omitempty" doc:"The default is originalTimestamp, or else the time of arrival."`
	OriginalTimestamp string     `json:"originalTimestamp,omitempty"`
	ReceivedAt        loose      `json:"receivedAt,omitempty" doc:"Shows that Segment has corrected the timestamp already."`
	Properties        Properties `json:"properties,omitzero"`
	Traits            Traits     `json:"traits,omitzero" doc:"Of an identify call."`
	Envelope
}

// Envelope is the part of a message that a batch may give once for all of its messages.
type Envelope struct {
	SentAt  loose   `json:"sentAt,omitempty" doc:"The sender's clock as it made the request, by which a device's times are corrected."`
	Context Context `json:"context,omitzero"`
}

// Context tells who sent a message.
type Context struct {
	Traits  Traits  `json:"traits,omitzero"`
	Library Library `json:"library,omitzero"`
}

// Library names the Segment client that made a message.
type Library struct {
	Name string `json:"name,omitempty"`
}

// UnmarshalJSON takes a library of any other shape for none.
func (l *Library) UnmarshalJSON(data []byte) error {
	type object Library
	_ = json.Unmarshal(data, (*object)(l))
	return nil
}

// Properties are those of Segment's e-commerce and e-mail events that a readout uses.
type Properties struct {
	Revenue      loose    `json:"revenue,omitempty" doc:"The order's value. Or else total, value, subtotal or the products' sum."`
	Total        loose    `json:"total,omitempty"`
	Value        loose    `json:"value,omitempty"`
	Subtotal     loose    `json:"subtotal,omitempty"`
	Products     products `json:"products,omitempty"`
	Currency     loose    `json:"currency,omitempty"`
	OrderID      loose    `json:"order_id,omitempty"`
	CamelOrderID loose    `json:"orderId,omitempty"`
	Email        loose    `json:"email,omitempty"`
	CampaignID   loose    `json:"campaign_id,omitempty"`
	Campaign     loose    `json:"campaign,omitempty"`
	ExperimentID loose    `json:"experiment_id,omitempty"`
}

// Product is a line of an order or of a refund.
type Product struct {
	Price    loose `json:"price,omitempty"`
	Quantity loose `json:"quantity,omitempty" doc:"The default is 1."`
}

// loose is [Text] that takes any other kind of value for blank, since senders put what they like in properties.
type loose Text

func (l *loose) UnmarshalJSON(data []byte) error {
	_ = (*Text)(l).UnmarshalJSON(data)
	return nil
}

// number also reads an amount that a shop's page has formatted, such as "$1,200.00".
func (l loose) number() (value float64, ok bool) {
	if l == "" || l == "null" {
		return 0, false
	}
	if json.Unmarshal([]byte(l), &value) == nil {
		return value, true
	}
	value, fault := notation.ReadNumber(string(l), styleOf(l))
	return value, fault == nil && !math.IsNaN(value)
}

func styleOf(amount loose) notation.Style {
	return notation.StyleOf(slices.Values([]string{string(amount)}))
}

// currency returns the one that the properties name, or else the one that the amount is written with.
func (p Properties) currency() string {
	if p.Currency != "" {
		return string(p.Currency)
	}
	return styleOf(cmp.Or(p.Revenue, p.Total, p.Value, p.Subtotal)).Currency()
}

// products is as forgiving as [loose]: an entry of another shape is a product without a price.
type products []Product

func (p *products) UnmarshalJSON(data []byte) error {
	_ = json.Unmarshal(data, (*[]Product)(p))
	return nil
}

func (p Properties) orderID() Text { return Text(cmp.Or(p.OrderID, p.CamelOrderID)) }

// amount returns an event's value, or nil if it has none. An order or a refund without one of its own is worth its products,
// so that the refund of one product is not taken for that of the whole order. If one has no price, there is no value
// and priced is false.
func (p Properties) amount() (value *float64, priced bool) {
	for _, written := range []loose{p.Revenue, p.Total, p.Value, p.Subtotal} {
		if amount, ok := written.number(); ok {
			return &amount, true
		}
	}
	if p.orderID() == "" || len(p.Products) == 0 {
		return nil, true
	}
	sum := 0.0
	for _, product := range p.Products {
		price, hasPrice := product.Price.number()
		if !hasPrice {
			return nil, false
		}
		quantity, hasQuantity := product.Quantity.number()
		if !hasQuantity {
			quantity = 1
		}
		sum += price * quantity
	}
	return &sum, true
}

// writtenTime returns a message's time by its sender's clock, or the time of arrival if it has none.
func (m Message) writtenTime(now time.Time) string {
	return cmp.Or(m.Timestamp, m.OriginalTimestamp, now.Format(time.RFC3339Nano))
}

// longestTransit is the largest gap between sending and arrival that says nothing of the sender's clock.
const longestTransit = time.Minute

// serverLibraries run where clocks are right. An old sentAt from one of them is a retry or a replay, which must keep its time.
var serverLibraries = []string{
	"analytics-go", "analytics-java", "analytics.net", "analytics-node", "@segment/analytics-node",
	"analytics-php", "analytics-python", "analytics-ruby",
}

// clockCorrection returns what to add to a message's written time, by Segment's rule:
// timestamp = receivedAt - (sentAt - originalTimestamp).
func (m Message) clockCorrection(now time.Time) time.Duration {
	if m.Timestamp == "" && m.OriginalTimestamp == "" || slices.Contains(serverLibraries, strings.ToLower(m.Context.Library.Name)) {
		return 0
	}
	received, err := time.Parse(time.RFC3339, string(m.ReceivedAt))
	switch {
	case err != nil:
		received = now
	case m.Timestamp != "": // it has been through Segment, which applied the rule
		return 0
	}
	sent, err := time.Parse(time.RFC3339, string(m.SentAt))
	if err != nil || sent.IsZero() || received.Sub(sent).Abs() <= longestTransit {
		return 0
	}
	return received.Sub(sent)
}
