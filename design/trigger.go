package design

import (
	"math"
	"slices"
	"strings"
	"time"

	"seglift/base/human"
)

// Trigger makes a test a flow: a customer enters with their first such event from the plan's send time on,
// and their window runs from that moment. Only those who enter are analysed.
type Trigger struct {
	Event string `json:"event"`
	// Until ends the entries, and is not part of them.
	Until time.Time `json:"until,omitzero"`
}

// Newcomers is the segment of whoever enters a flow and is not among its frozen customers.
const Newcomers = "newcomers"

// IsTriggered reports whether customers enter one by one.
func (s Schedule) IsTriggered() bool { return s.Trigger != nil }

// Entries returns the period in which customers can enter a triggered test.
func (s Schedule) Entries() Period { return Period{s.SendAt.In(s.zone), s.Trigger.Until.In(s.zone)} }

// WindowFrom returns the window of a customer who entered at some time.
func (s Schedule) WindowFrom(entry time.Time) Period {
	return Period{entry, s.Window.After(entry.In(s.zone))}
}

// LastWindowOf returns the window that a look waits for: its wave's, or that of the last customer who could enter.
func (s Schedule) LastWindowOf(look int) Period {
	if s.IsTriggered() {
		return s.WindowFrom(s.Entries().End)
	}
	return s.WindowOf(look)
}

// TakesNewcomers reports whether people who are not among the frozen customers get an arm.
func (p *Protocol) TakesNewcomers() bool { return p.IsTriggered() && p.SegmentIndex(Newcomers) >= 0 }

// sizeOf returns a segment's stated size. That of a triggered test is how many are expected to enter.
func (p *Plan) sizeOf(s *Segment) int {
	if p.Trigger == nil {
		return s.Size
	}
	days := p.Trigger.Until.Sub(p.SendAt).Hours() / 24
	return int(min(max(math.Round(s.EntriesPerDay*days), 0), MaxCount))
}

func (p *Plan) checkTrigger(f *faults) {
	for i, s := range p.Segments {
		field := segmentField(i, "entries_per_day")
		f.require(s.EntriesPerDay >= 0 && s.EntriesPerDay <= MaxCount, field,
			"is how many customers enter on an average day, and cannot be negative")
		f.require(s.EntriesPerDay == 0 || p.Trigger != nil, field, "is used only by a triggered test; give a trigger, or remove it")
		f.require(s.PerArm == 0 || p.Trigger == nil, segmentField(i, "per_arm"),
			"cannot be set in a triggered test, which takes everyone who enters; end the entries sooner for a smaller test")
	}
	if p.Trigger == nil {
		return
	}
	f.name("trigger.event", p.Trigger.Event, "the event with which a customer enters, such as cart_abandoned")
	isTrigger := func(event string) bool { return strings.EqualFold(event, p.Trigger.Event) }
	guarded := slices.ContainsFunc(p.Guardrails, func(g Guardrail) bool { return isTrigger(g.Event) })
	f.require(!isTrigger(p.Event) && !isTrigger(SentEvent) && !guarded, "trigger.event",
		"%q is already the conversion, the send log or a guardrail; give the trigger an event of its own", p.Trigger.Event)
	p.Trigger.checkUntil(f, "trigger.until", p.SendAt)
	f.require(p.Waves.Count == 1, "waves.count", "must be 1 in a triggered test, which is read once, after its last window")
}

func (t *Trigger) checkUntil(f *faults, field string, sendAt time.Time) {
	f.require(!t.Until.IsZero(), field, "is required: when the entries end, such as 2026-04-01T00:00:00Z")
	if sendAt.IsZero() {
		return
	}
	f.require(t.Until.After(sendAt), field, "the entries would begin on %s and end on %s; they must end later than they begin",
		human.Time(sendAt), human.Time(t.Until))
	f.require(!t.Until.After(sendAt.AddDate(0, 0, maxSpanDays)), field, "the entries may last at most %s days", human.Count(maxSpanDays))
}
