package outcome

import (
	"fmt"
	"strings"
	"time"

	"seglift/analysis/event"
	"seglift/design"
	"seglift/table"
)

// Rules say how events are to be understood for one test.
type Rules struct {
	Mapping event.Mapping
	// Experiment is the id that this test's sends carry. If it is empty, every send is this test's.
	Experiment string
	// Recurring says that sends go on, as a roll-out's do: only those inside the window count, and none is early or late.
	Recurring bool
	// Neighbours has the ids, in lower case, of the other tests and roll-outs in the slot. Each has the time
	// of its send, for records that have none, or else the zero time.
	Neighbours map[string]time.Time
}

// role is what events of one label mean to a test.
type role struct {
	use       use
	entry     event.EntryKind // for an order
	rate      event.Rate      // for an order, from its currency
	currency  string
	guardrail int    // the one that counts these events, or -1
	campaign  string // of a send, folded; empty if it is not one of the plan's
	// why words the reason for setting the events aside. For a send it is the campaign that was not recognised.
	why string
	// planned is the time of a neighbour's send.
	planned time.Time
}

type use uint8

const (
	unused use = iota
	forOrder
	forGuardrail
	forSend
	forStray // a neighbour's send
	forEntry
)

// casting gives labels their roles.
type casting struct {
	event.Translator
	experiment string
	recurring  bool
	neighbours map[string]time.Time
	conversion string
	trigger    string // empty unless the test is triggered
	rates      event.Rates
	currency   string
	guardrails map[string]int
	// campaigns holds, for each segment and arm, the folded name of its campaign, and known all that a send may name.
	campaigns [][design.MaxArms]string
	// arms holds the arms' folded names, and holdout is the number of the one that is sent nothing.
	arms    []string
	holdout int
	known   map[string]bool
}

func newCasting(p *design.Protocol, rules Rules) casting {
	c := casting{
		Translator: rules.Mapping.Translator(p), experiment: rules.Experiment, recurring: rules.Recurring, neighbours: rules.Neighbours,
		guardrails: map[string]int{}, known: map[string]bool{},
	}
	c.conversion, c.rates, c.currency = c.Meaning(p.Event), rules.Mapping.Rates, p.Currency
	if p.IsTriggered() {
		c.trigger = c.Meaning(p.Trigger.Event)
	}
	for i, guardrail := range p.Guardrails {
		c.guardrails[c.Meaning(guardrail.Event)] = i
	}
	c.campaigns, c.holdout = make([][design.MaxArms]string, len(p.Segments)), p.ArmNamed(design.Holdout)
	for arm, action := range p.Actions {
		c.arms = append(c.arms, table.Fold(string(action)))
		if arm == c.holdout {
			continue
		}
		c.known[c.arms[arm]] = true
		for segment := range p.Segments {
			c.campaigns[segment][arm] = table.Fold(p.Campaign(segment, arm))
			c.known[c.campaigns[segment][arm]] = true
		}
	}
	return c
}

func (c *casting) roleOf(written event.Label) role {
	label := c.Translate(written)
	guardrail, guarded := c.guardrails[label.Name]
	if !guarded {
		guardrail = -1
	}
	order := func(kind event.EntryKind) role {
		rate := c.rates.Between(label.Currency, c.currency)
		return role{use: forOrder, entry: kind, rate: rate, currency: label.Currency, guardrail: guardrail}
	}
	// Refunds and cancellations may be a guardrail too, and still change revenue.
	switch name := label.Name; {
	case name == "" || name == c.conversion:
		return order(event.Converts)
	case name == event.Refund:
		return order(event.Refunds)
	case name == event.Cancellation:
		return order(event.Cancels)
	case guarded:
		return role{use: forGuardrail, guardrail: guardrail}
	case name == event.Sent:
		return c.sendRole(label)
	case c.isTrigger(written):
		return role{use: forEntry}
	default:
		return role{why: fmt.Sprintf("named %.40q", written.Name)}
	}
}

func (c *casting) isTrigger(written event.Label) bool {
	switch {
	case c.trigger == "":
		return false
	case written.Name == EntryEvent:
		return c.experiment == "" || strings.EqualFold(written.Experiment, c.experiment)
	default:
		return c.Translate(written).Name == c.trigger
	}
}

func (c *casting) sendRole(label event.Label) role {
	planned, isNeighbour := c.neighbours[strings.ToLower(label.Experiment)]
	switch campaign := table.Fold(label.Campaign); {
	case isNeighbour && !label.Cancelled:
		return role{use: forStray, campaign: campaign, planned: planned}
	case c.experiment != "" && !strings.EqualFold(label.Experiment, c.experiment):
		return role{why: "sent outside this test"}
	case label.Cancelled:
		return role{why: "whose send failed"}
	case c.known[campaign]:
		return role{use: forSend, campaign: campaign}
	default:
		return role{use: forSend, why: label.Campaign}
	}
}

// judge says whether a campaign, by its own name or by its arm's, is the one for a segment's arm.
func (c *casting) judge(campaign string, segment int32, arm int) Send {
	switch {
	case arm == c.holdout:
		return SentWrong
	case campaign == "":
		return SentUnnamed
	case campaign == c.campaigns[segment][arm] || campaign == c.arms[arm]:
		return SentRight
	default:
		return SentWrong
	}
}
