package experiments

import (
	"slices"
	"time"

	"seglift/randomize"
	"seglift/storage"
)

// RolloutAt returns the test's roll-out as it stood at a time, or nil if it had not begun.
func (r *Record) RolloutAt(at time.Time) *Run {
	if r.Rollout == nil || r.Rollout.At.After(at) {
		return nil
	}
	then := *r.Experiment
	then.Cohorts = slices.DeleteFunc(slices.Clone(r.Cohorts), func(c storage.Cohort) bool { return c.At.After(at) })
	then.Changes = slices.DeleteFunc(slices.Clone(r.Changes), func(c storage.RolloutChange) bool { return c.Change.At.After(at) })
	return newRecord(&then).RolloutRun()
}

// RolloutChanges returns what people have decided about a test's roll-out, oldest first.
func (r *Record) RolloutChanges() []randomize.Change {
	changes := make([]randomize.Change, len(r.Changes))
	for i, stored := range r.Changes {
		changes[i] = stored.Change
	}
	return changes
}

// RolloutNow returns a rolled-out test's rule and status, after all its changes.
func (r *Record) RolloutNow() (randomize.Rollout, randomize.RolloutStatus) {
	return r.Rollout.Rule.After(r.RolloutChanges(), r.Plan.Control())
}

// FollowedRefresh returns the refreshed segmentation that a roll-out last took up, or "" if it has taken up none.
func (r *Record) FollowedRefresh() string {
	for _, cohort := range slices.Backward(r.Cohorts) {
		if cohort.RefreshID != "" {
			return cohort.RefreshID
		}
	}
	return ""
}
