package delivery

import (
	"context"
	"maps"
	"slices"
	"time"

	"seglift/design"
	"seglift/internal/experiments"
	"seglift/internal/serving"
	"seglift/randomize"
)

// Slot is one recurring place for a message, with all that has been in it.
type Slot struct {
	Name    string   `json:"name"`
	Entries []*Entry `json:"entries" doc:"Its tests and roll-outs, in the order of their starts."`
}

// Entry is the time that a test or a roll-out has in its slot.
type Entry struct {
	ExperimentID string      `json:"experiment_id" doc:"As the slot's answers give it."`
	Name         string      `json:"name"`
	Rollout      bool        `json:"rollout"`
	Status       EntryStatus `json:"status" enum:"scheduled,running,serving,paused,ended"`
	From         time.Time   `json:"from"`
	To           *time.Time  `json:"to,omitempty" doc:"Absent for a roll-out that has not ended."`
}

// EntryStatus is a [randomize.RolloutStatus], or one of a test.
type EntryStatus string

const (
	Scheduled EntryStatus = "scheduled"
	Running   EntryStatus = "running"
	Ended                 = EntryStatus(randomize.Ended)
)

// Slots lists the slots that have a registered test, by name.
func (s *Service) Slots(ctx context.Context) ([]Slot, error) {
	h, err := s.history(ctx)
	if err != nil {
		return nil, err
	}
	records := map[string][]*experiments.Record{}
	for _, r := range h.records {
		records[r.Plan.SlotName()] = append(records[r.Plan.SlotName()], r)
	}
	slots := []Slot{}
	for _, name := range slices.Sorted(maps.Keys(records)) {
		slots = append(slots, Slot{name, entriesOf(records[name], s.db.Now())})
	}
	return slots, nil
}

func entriesOf(records []*experiments.Record, now time.Time) []*Entry {
	entries := []*Entry{}
	for _, r := range records {
		if test := testEntry(r, now); test.To.After(test.From) {
			entries = append(entries, test)
		}
		if r.Rollout != nil {
			entries = append(entries, rolloutEntry(r))
		}
	}
	slices.SortStableFunc(entries, func(a, b *Entry) int { return a.From.Compare(b.From) })
	return entries
}

func testEntry(r *experiments.Record, now time.Time) *Entry {
	period, status := r.Protocol.Period(), Ended
	endBy := func(t time.Time) {
		if t.Before(period.End) {
			period.End = t.In(period.End.Location())
		}
	}
	switch {
	case r.Cancellation != nil:
		endBy(r.Cancellation.At)
	case len(r.Readouts) > 0:
		endBy(r.Readouts[0].At)
	case now.Before(period.Start):
		status = Scheduled
	case period.Contains(now):
		status = Running
	}
	return &Entry{ExperimentID: r.ID, Name: r.Plan.Name, Status: status, From: period.Start, To: &period.End}
}

func rolloutEntry(r *experiments.Record) *Entry {
	_, status := r.RolloutNow()
	zone := r.Protocol.Location()
	entry := &Entry{
		ExperimentID: experiments.RolloutID(r.ID), Name: r.Plan.Name, Rollout: true, Status: EntryStatus(status), From: r.Rollout.At.In(zone),
	}
	if status == randomize.Ended {
		entry.To = new(r.Changes[len(r.Changes)-1].Change.At.In(zone))
	}
	return entry
}

// SlotDetail is a slot with what it serves in one send.
type SlotDetail struct {
	Slot
	GenericCampaign string            `json:"generic_campaign" doc:"Empty if nothing is sent by default."`
	Portions        []serving.Portion `json:"portions" doc:"How many customers get each answer."`
	// AddressColumn is the column of addresses in the customer file of the latest test, if it has one.
	AddressColumn string `json:"-"`
}

// Slot describes one slot.
func (s *Service) Slot(ctx context.Context, send Send) (*SlotDetail, error) {
	records, err := s.slotRecords(ctx, send.Slot)
	if err != nil {
		return nil, err
	}
	l, err := s.lineupOf(ctx, send)
	if err != nil {
		return nil, err
	}
	slot, err := s.slot(ctx, l)
	if err != nil {
		return nil, err
	}
	column, err := s.experiments.AddressColumn(ctx, records[len(records)-1].Run())
	return &SlotDetail{
		Slot: Slot{send.Slot, entriesOf(records, s.db.Now())}, GenericCampaign: l.usual.Campaign(-1, design.NoArm), Portions: slot.Portions(),
		AddressColumn: column,
	}, err
}
