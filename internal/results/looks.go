package results

import (
	"context"
	"slices"
	"time"

	"seglift/analysis"
	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design"
	"seglift/internal/experiments"
	"seglift/storage"
)

func (s *Service) needsLook(r *experiments.Record) bool {
	now := s.db.Now()
	return r.AwaitsLook(now) || r.State() == experiments.Registered && len(liftable(r, now)) > 0
}

// liftable returns the stops that have not yet kept a wave from going out. Once one has, that wave's customers
// were sent nothing, and counting them would dilute the lift.
func liftable(r *experiments.Record, now time.Time) []storage.Stop {
	return slices.DeleteFunc(slices.Clone(r.Stops), func(stop storage.Stop) bool { return stop.Waves < r.Protocol.WavesSent(now) })
}

// TakeLook stops the segments that the waves so far have settled. Until its next wave is due, a segment's look is
// taken afresh each time, so a stop goes when the events behind it do.
func (s *Service) TakeLook(ctx context.Context, r *experiments.Record) error {
	conditions := s.experiments.Conditions(r)
	if countedTooSoon(r, conditions.Now) != "" { // a look waits for a whole count
		return nil
	}
	earlier := liftable(r, conditions.Now)
	for _, stop := range earlier {
		delete(conditions.Stopped, stop.Segment)
	}
	var stops []storage.Stop
	readout, err := s.liveReadout(ctx, r, conditions)
	switch {
	case err == nil:
		stops = stopsAt(r, readout, func(c *analysis.Comparison) bool { return !c.Continues && c.Verdict != design.Invalid })
	case problem.KindOf(err) != problem.Invalid || len(earlier) == 0: // outcomes that cannot be read out uphold no stop
		return err
	}
	lifted, added := without(earlier, stops), without(stops, earlier)
	if len(lifted)+len(added) == 0 {
		return nil
	}
	action, changed := "experiment.stop", added
	if len(added) == 0 {
		action, changed = "experiment.resume", lifted
	}
	return s.experiments.Commit(ctx, r, action, r.Plan.Name+", "+human.Quantity(len(changed), "segment"), func(ctx context.Context) error {
		// Counting takes time, in which the wave may have fallen due.
		for _, stop := range without(liftable(r, s.db.Now()), stops) {
			if err := s.db.LiftStop(ctx, stop); err != nil {
				return err
			}
		}
		return s.addStops(ctx, added)
	})
}

func without(stops, others []storage.Stop) []storage.Stop {
	return slices.DeleteFunc(slices.Clone(stops), func(stop storage.Stop) bool { return slices.Contains(others, stop) })
}

// stopsAt returns a stop for each segment that has waves left, was read as not stopped, and ends by the given rule.
func stopsAt(r *experiments.Record, readout *analysis.Readout, ends func(*analysis.Comparison) bool) (stops []storage.Stop) {
	for _, s := range readout.Segments {
		if s.Comparison == nil || readout.Stopped[s.Name] > 0 {
			continue
		}
		if looks := len(s.Looks); 0 < looks && looks < r.Protocol.Waves.Count && ends(s.Comparison) {
			stops = append(stops, storage.Stop{ExperimentID: r.ID, Segment: s.Name, Waves: looks})
		}
	}
	return stops
}

func (s *Service) addStops(ctx context.Context, stops []storage.Stop) error {
	for _, stop := range stops {
		if err := s.db.AddStop(ctx, stop); err != nil {
			return err
		}
	}
	return nil
}
