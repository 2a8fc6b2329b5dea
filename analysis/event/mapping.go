package event

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"

	"seglift/base/problem"
	"seglift/design"
	"seglift/table"
	"seglift/table/vocabulary"
)

// Mapping gives a source's own names their meaning. Names compare whatever their letter
// case, spacing and underscores. The zero value knows Segment's e-commerce and e-mail names.
type Mapping struct {
	// Events maps a source's name to one that plans use, such as purchase or unsubscribe,
	// or to [Sent], [Refund], [Cancellation] or [Ignore].
	Events map[string]string `json:"events,omitempty"`
	// Campaigns maps a sender's campaign ids to ours.
	Campaigns map[string]Campaign `json:"campaigns,omitempty"`
	// Rates convert amounts that are in another currency than a plan's.
	Rates Rates `json:"rates,omitempty"`
}

// Campaign is one campaign of one test.
type Campaign struct {
	// Campaign is its name in the plan, or the name of the arm that gets it.
	Campaign   string `json:"campaign"`
	Experiment string `json:"experiment_id,omitempty"`
}

// The meanings that no plan names.
const (
	Refund       = "refund"       // money paid back, whatever the value's sign; without one, the whole order
	Cancellation = "cancellation" // the order with this id does not count
	Ignore       = "ignore"
)

const purchase = "purchase"

var usualMeanings = map[string]string{
	"order completed": purchase, "completed order": purchase,
	"order refunded": Refund, "order cancelled": Cancellation, "order canceled": Cancellation,
	"unsubscribed": "unsubscribe", "email unsubscribed": "unsubscribe", "email marked as spam": "complaint",
}

// usualSends are logged for every mail that a sender sends, so they count only for a campaign that is mapped.
var usualSends = []string{"email sent", "email delivered"}

// Limits of a mapping.
const (
	MaxMappingBytes = 256 << 10
	MaxMappedNames  = 2000
)

// ParseMapping reads a mapping in YAML or JSON.
func ParseMapping(data []byte) (Mapping, error) {
	var m Mapping
	if len(data) > MaxMappingBytes {
		return m, problem.TooLarge.Errorf("a mapping may have at most %d KiB; list only the names that your tests use", MaxMappingBytes>>10)
	}
	if err := yaml.UnmarshalWithOptions(data, &m, yaml.Strict()); err != nil {
		return m, problem.Invalid.Errorf("%s; a mapping has events, from a source's name to ours, campaigns and rates",
			yaml.FormatError(err, false, false))
	}
	return m, m.Validate()
}

// Validate refuses a mapping that is incomplete or says two things of one name.
func (m Mapping) Validate() error {
	if len(m.Events)+len(m.Campaigns)+len(m.Rates) > MaxMappedNames {
		return problem.TooLarge.Errorf("a mapping may have at most %d names; list only those that your tests use", MaxMappedNames)
	}
	faults := []error{m.Rates.validate()}
	meanings := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(m.Events)) {
		meaning := plain(m.Events[name])
		if earlier, seen := meanings[plain(name)]; plain(name) == "" || meaning == "" {
			faults = append(faults, problem.Fieldf("events", "%q needs both a name and a meaning, such as Placed Order: purchase", name))
		} else if seen && earlier != meaning {
			faults = append(faults, problem.Fieldf("events", "%q is listed twice, as %s and as %s; keep one", name, earlier, meaning))
		}
		meanings[plain(name)] = meaning
	}
	for _, id := range slices.Sorted(maps.Keys(m.Campaigns)) {
		if strings.TrimSpace(id) == "" || strings.TrimSpace(m.Campaigns[id].Campaign) == "" {
			faults = append(faults, problem.Fieldf("campaigns", "%q needs both the sender's id and a campaign, as the plan names it", id))
		}
	}
	return errors.Join(faults...)
}

// plain is the form in which event names compare.
func plain(name string) string { return table.Fold(strings.ReplaceAll(name, "_", " ")) }

// Translator applies a mapping. It is safe for concurrent use.
type Translator struct {
	meanings  map[string]string
	campaigns map[string]Campaign
}

// Translator prepares the mapping for use. A name that one of the plans counts is never taken for another word for a purchase.
func (m Mapping) Translator(plans ...*design.Protocol) Translator {
	t := Translator{maps.Clone(usualMeanings), map[string]Campaign{}}
	for name, meaning := range m.Events {
		if usual, ok := usualMeanings[plain(meaning)]; ok {
			meaning = usual
		}
		t.meanings[plain(name)] = plain(meaning)
	}
	for _, p := range plans {
		t.meanings[plain(p.Event)] = t.Meaning(p.Event)
		if p.IsTriggered() {
			t.meanings[plain(p.Trigger.Event)] = t.Meaning(p.Trigger.Event)
		}
		for _, guardrail := range p.Guardrails {
			t.meanings[plain(guardrail.Event)] = t.Meaning(guardrail.Event)
		}
	}
	for id, campaign := range m.Campaigns {
		t.campaigns[table.ID(id)] = campaign
	}
	return t
}

// Meaning returns the one spelling of what a name means. Two names are the same event if their meanings are equal.
func (t Translator) Meaning(name string) string {
	name = plain(name)
	if meaning, ok := t.meanings[name]; ok {
		return meaning
	}
	return name
}

// Known returns the names that are translated, in the form in which names compare.
func (t Translator) Known() []string {
	return slices.AppendSeq(slices.Concat(usualSends, vocabulary.OrderEventNames()), maps.Keys(t.meanings))
}

// Translate returns a label with its name's meaning, and with our campaign in place of a sender's.
func (t Translator) Translate(label Label) Label {
	// A file's rows are orders and refunds by the same names as when a table of customers is made of them.
	if _, known := t.meanings[plain(label.Name)]; !known && label.Route == ViaFile {
		switch vocabulary.MeaningOf(label.Name) {
		case vocabulary.Purchase:
			label.Name = purchase
		case vocabulary.Refund:
			label.Name = Refund
		default:
		}
	}
	label.Name = t.Meaning(label.Name)
	if ours, ok := t.campaigns[table.ID(label.Campaign)]; ok {
		label.Campaign = ours.Campaign
		if label.Experiment == "" {
			label.Experiment = ours.Experiment
		}
		if slices.Contains(usualSends, label.Name) {
			label.Name = Sent
		}
	}
	return label
}
