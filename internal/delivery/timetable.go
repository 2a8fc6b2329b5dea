package delivery

import (
	"context"
	"slices"
	"time"

	"seglift/internal/experiments"
	"seglift/internal/snapshot"
	"seglift/storage"
)

// history is every registered test, of all slots. The clock alters an answer only at one of its turns.
type history struct {
	// records are in the order of their registration.
	records []*experiments.Record
	// turns are the starts and ends of the open tests' windows, in microseconds and in order.
	turns []int64
}

var historyMemo = snapshot.NewMemo[snapshot.Fixed, int64](func(h *history) int { return 8192 * len(h.records) })

func (s *Service) history(ctx context.Context) (*history, error) {
	epoch, err := s.db.Epoch(ctx, storage.ServingEpoch)
	if err != nil {
		return nil, err
	}
	return historyMemo.Get(ctx, s.store, snapshot.Fixed{}, epoch, func(ctx context.Context) (*history, error) {
		records, err := s.experiments.Records(ctx)
		servesNobody := func(r *experiments.Record) bool { return r.State() == experiments.Drafted || r.Archival != nil }
		h := &history{records: slices.DeleteFunc(records, servesNobody)}
		slices.SortStableFunc(h.records, func(a, b *experiments.Record) int { return a.RegisteredAt.Compare(*b.RegisteredAt) })
		for _, r := range h.records {
			for wave := 0; r.State() == experiments.Registered && wave < r.Protocol.Waves.Count; wave++ {
				window := r.Protocol.WindowOf(wave)
				h.turns = append(h.turns, window.Start.UnixMicro(), window.End.UnixMicro())
			}
		}
		slices.Sort(h.turns)
		return h, err
	})
}

// Tests returns every registered test, in the order of registration. The records are shared: change none.
func (s *Service) Tests(ctx context.Context) ([]*experiments.Record, error) {
	h, err := s.history(ctx)
	if err != nil {
		return nil, err
	}
	return slices.Clone(h.records), nil
}

// in returns the tests of one slot.
func (h *history) in(slot string) []*experiments.Record {
	return slices.DeleteFunc(slices.Clone(h.records), func(r *experiments.Record) bool { return r.Plan.SlotName() != slot })
}

// phase names a run or a slot between two turns. Sheets are cached by phase,
// so answers change on time on every replica, with no job to wait for.
type phase struct {
	of    string
	since int64
}

// phaseAt is on the lookups' path: while nothing changes, it asks nothing of the database but its shared epochs.
// It also returns a number that rises with every stored change to any answer.
func (s *Service) phaseAt(ctx context.Context, of string, at time.Time) (_ phase, epoch int64, err error) {
	if epoch, err = s.db.Epoch(ctx, storage.ServingEpoch); err != nil {
		return phase{}, 0, err
	}
	version, err := s.people.Version(ctx)
	if err != nil {
		return phase{}, 0, err
	}
	epoch += version.Number()
	h, err := s.histories.Get(ctx, snapshot.Fixed{}, epoch)
	if err != nil {
		return phase{}, 0, err
	}
	p := phase{of: of}
	if passed, _ := slices.BinarySearch(h.turns, at.UnixMicro()+1); passed > 0 {
		p.since = h.turns[passed-1]
	}
	return p, epoch, nil
}

// orNow returns a time that is yet to come, or else now.
func (s *Service) orNow(t time.Time) time.Time {
	if now := s.db.Now(); !t.After(now) {
		return now
	}
	return t
}
