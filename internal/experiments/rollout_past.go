package experiments

import (
	"slices"
	"time"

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
	return newRecord(&then).rolloutRun()
}
