package experiments

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design"
)

// Run is a registered test, or its roll-out: whatever puts customers into arms.
type Run struct {
	// ID is what lookups ask for, and what the run's sent events carry as their experiment_id.
	ID string
	// Test is the test itself, or the one that was rolled out.
	Test     *Record
	Protocol *design.Protocol
	// Cohorts are those enrolled so far, oldest first. One is never changed or removed.
	Cohorts []Cohort
}

// rolloutSuffix keeps a roll-out's sends apart from its test's, whose readout they must not touch.
const rolloutSuffix = "/rollout"

// RolloutID returns the id of a test's roll-out.
func RolloutID(testID string) string { return testID + rolloutSuffix }

// TestID returns the id of a run's test.
func TestID(runID string) string { return strings.TrimSuffix(runID, rolloutSuffix) }

// Run returns a registered test or a standing roll-out.
func (s *Service) Run(ctx context.Context, id string) (*Run, error) {
	r, err := s.Registered(ctx, TestID(id))
	switch {
	case err != nil:
		return nil, err
	case id == r.ID:
		return r.Run(), nil
	case r.Rollout == nil:
		return nil, r.RequireRollout()
	default:
		return r.RolloutRun(), nil
	}
}

// RequireRollout refuses a test that has not been rolled out.
func (r *Record) RequireRollout() error {
	if r.Rollout == nil {
		return problem.Conflict.Errorf("%q has not been rolled out; close it, and roll out the segments that won", r.Plan.Name)
	}
	return nil
}

// Run returns a registered test as a run of one cohort. Its placements say who is in which wave.
func (r *Record) Run() *Run {
	cohort := Cohort{At: *r.RegisteredAt, assignments: r.BlobID, customers: r.origin()}
	return &Run{ID: r.ID, Test: r, Protocol: r.Protocol, Cohorts: []Cohort{cohort}}
}

// RolloutRun returns the roll-out of a test that has one. It begins with the test's customers. Each later cohort brings its own.
func (r *Record) RolloutRun() *Run {
	inForce := r.Rollout.Rule.InForce(r.RolloutChanges(), r.Plan.Control())
	run := &Run{ID: RolloutID(r.ID), Test: r, Protocol: inForce.Protocol(r.Protocol)}
	for _, stored := range r.Cohorts {
		cohort := Cohort{At: stored.At, assignments: stored.BlobID, customers: origin{blob: stored.BlobID}}
		if stored.Number == 0 {
			cohort.customers = r.origin()
		}
		run.Cohorts = append(run.Cohorts, cohort)
	}
	return run
}

// runs returns what a record has put into arms: nothing, its test, or that and its roll-out.
func (r *Record) runs() []*Run {
	switch {
	case r.State() == Drafted:
		return nil
	case r.Rollout == nil:
		return []*Run{r.Run()}
	default:
		return []*Run{r.Run(), r.RolloutRun()}
	}
}

func (r *Record) origin() origin {
	if r.SegmentationID == nil {
		return origin{blob: r.BlobID}
	}
	return origin{segmentationID: *r.SegmentationID}
}

// IsRollout reports whether the run has a parent.
func (r *Run) IsRollout() bool { return r.Protocol.IsRollout() }

// String names the run's customers and their places, which change with each cohort and each change of a roll-out.
func (r *Run) String() string {
	if r.IsRollout() {
		return fmt.Sprint(r.ID, "+", len(r.Cohorts), "+", len(r.Test.Changes))
	}
	return r.ID
}

// Title names the run in a sentence.
func (r *Run) Title() string {
	if r.IsRollout() {
		return "the roll-out of " + strconv.Quote(r.Test.Plan.Name)
	}
	return strconv.Quote(r.Test.Plan.Name)
}

// Titles names some runs in a sentence, as alternatives.
func Titles(runs []*Run) string {
	names := make([]string, len(runs))
	for i, r := range runs {
		names[i] = r.Title()
	}
	return human.List(names, "or")
}
