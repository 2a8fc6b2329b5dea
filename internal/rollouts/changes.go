package rollouts

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"seglift/base/problem"
	"seglift/design"
	"seglift/internal/experiments"
	"seglift/randomize"
	"seglift/storage"
)

const reasonShown = "the readout and the audit log show it"

// Change changes some segments' actions, or pauses, resumes or ends a roll-out. The comparison group stays as it is.
// Asking for what already holds changes nothing.
func (s *Service) Change(ctx context.Context, id string, change randomize.Change) (*experiments.Experiment, error) {
	change.Reason = strings.TrimSpace(change.Reason)
	return s.experiments.Changed(ctx, id, func(ctx context.Context, r *experiments.Record) error {
		if err := r.RequireRollout(); err != nil {
			return err
		}
		unexplained := experiments.CheckReason(change.Reason, "the roll-out changes", reasonShown)
		if err := errors.Join(unexplained, checkActions(r, change.Actions)); err != nil {
			return err
		}
		before, was := r.RolloutNow()
		after, is := r.Rollout.Rule.After(append(r.RolloutChanges(), change), r.Plan.Control())
		switch {
		case was == is && maps.Equal(before.AllActions(), after.AllActions()):
			return nil
		case was == randomize.Ended:
			return problem.Conflict.Errorf("the roll-out of %q has ended, for good; test the campaigns again to bring them back", r.Plan.Name)
		case len(after.Winners) == 0:
			return problem.Fieldf("actions", "would leave nothing rolled out; pause or end the roll-out instead")
		}
		if err := errors.Join(after.Validate(r.Protocol), s.checkSuccessor(ctx, r, change)); err != nil {
			return err
		}
		return s.experiments.Commit(ctx, r, "rollout."+string(change.Kind), r.Plan.Name+describe(change), func(ctx context.Context) error {
			return s.addChange(ctx, r, change, s.db.Now())
		})
	})
}

func (s *Service) addChange(ctx context.Context, r *experiments.Record, change randomize.Change, at time.Time) error {
	change.At, change.By = at, storage.Actor(ctx)
	return s.db.AddRolloutChange(ctx, storage.RolloutChange{ExperimentID: r.ID, Number: len(r.Changes) + 1, Change: change})
}

// checkActions refuses a segment that the plan lacks, whatever it is to be given.
func checkActions(r *experiments.Record, actions map[string]design.Action) error {
	for _, name := range slices.Sorted(maps.Keys(actions)) {
		if r.Protocol.SegmentIndex(name) < 0 {
			return problem.Fieldf("actions", "the plan has no segment %.60q; name segments that were tested", name)
		}
		if actions[name] == "" {
			return problem.Fieldf("actions", "segment %q has no action; name one, or leave the segment out", name)
		}
	}
	return nil
}

func (s *Service) checkSuccessor(ctx context.Context, r *experiments.Record, change randomize.Change) error {
	if change.SupersededBy == "" {
		return nil
	}
	if change.Kind != randomize.End {
		return problem.Fieldf("superseded_by", "is only for ending a roll-out")
	}
	successor, err := s.experiments.Record(ctx, change.SupersededBy)
	if err != nil && problem.KindOf(err) != problem.NotFound {
		return err
	}
	if err == nil && successor.ID != r.ID && successor.Rollout != nil {
		if _, status := successor.RolloutNow(); status == randomize.Serving {
			return nil
		}
	}
	return problem.Fieldf("superseded_by", "must be another test whose roll-out is being served; roll that one out first")
}

// describe words a change for the audit log.
func describe(change randomize.Change) (text string) {
	for _, name := range slices.Sorted(maps.Keys(change.Actions)) {
		text += fmt.Sprintf(", %s to %s", name, change.Actions[name])
	}
	if change.SupersededBy != "" {
		text += ", superseded by " + change.SupersededBy
	}
	return text + ": " + change.Reason
}
