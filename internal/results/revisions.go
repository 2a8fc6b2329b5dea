package results

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"seglift/analysis"
	"seglift/analysis/reason"
	"seglift/base/problem"
	"seglift/internal/experiments"
)

// LateEvents reports whether a closed test's events now give other findings than its latest revision has.
func (s *Service) LateEvents(ctx context.Context, id string) (bool, error) {
	r, err := s.experiments.Record(ctx, id)
	if err != nil || r.State() != experiments.Closed {
		return false, err
	}
	return s.outdated(ctx, r)
}

func (s *Service) outdated(ctx context.Context, r *experiments.Record) (bool, error) {
	readout, err := s.liveReadout(ctx, r, s.revisionConditions(r))
	if err != nil {
		return false, err
	}
	stored, err := s.storedReadout(ctx, r.LatestReadout())
	if err != nil {
		return false, err
	}
	before, err := findingsOf(stored)
	if err != nil {
		return false, err
	}
	now, err := findingsOf(readout)
	return now != before, err
}

func (s *Service) revisionConditions(r *experiments.Record) analysis.Conditions {
	conditions, original := s.experiments.Conditions(r), r.Readouts[0]
	conditions.ConfirmComplete, conditions.Revision, conditions.ClosedAt = original.ConfirmComplete, len(r.Readouts)+1, &original.At
	return conditions
}

// Revise stores a numbered revision beside a closed test's readout, if events that arrived later change its findings.
func (s *Service) Revise(ctx context.Context, id string) (*analysis.Readout, error) {
	var revision int
	err := s.experiments.Change(ctx, id, func(ctx context.Context, r *experiments.Record) (err error) {
		if err := r.Require(experiments.Closed); err != nil {
			return err
		}
		if revision, err = s.revise(ctx, r); err == nil && revision == 0 {
			return problem.Conflict.Errorf("no events have arrived that change revision %d of %q; add them first", len(r.Readouts), r.Plan.Name)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return s.Readout(ctx, id, revision)
}

// revise returns the number of the revision that it stored, or 0 if none was needed.
func (s *Service) revise(ctx context.Context, r *experiments.Record) (int, error) {
	if outdated, err := s.outdated(ctx, r); err != nil || !outdated {
		return 0, err
	}
	roster, outcomes, err := s.outcomes(ctx, r)
	if err != nil {
		return 0, err
	}
	readout, err := analysis.Analyze(ctx, r.Current, roster, outcomes, s.revisionConditions(r))
	if err != nil {
		return 0, err
	}
	return readout.Revision, s.storeReadout(ctx, r, readout, outcomes, nil)
}

// findingsOf is a digest of what a readout found. It leaves out what may differ without anything
// having been learnt, such as the time of reading and the number of events that did not count.
func findingsOf(readout *analysis.Readout) (string, error) {
	statuses := make([]analysis.CheckStatus, len(readout.Checks))
	for i, check := range readout.Checks {
		statuses[i] = check.Status
	}
	segments := slices.Clone(readout.Segments)
	for i, segment := range segments {
		if segment.Comparison != nil {
			figures := *segment.Comparison
			figures.Ground, figures.Reason, figures.Notes = reason.Reason{}, "", nil
			segments[i].Comparison = &figures
		}
	}
	findings, err := json.Marshal(struct {
		Checks   []analysis.CheckStatus
		Segments []analysis.Segment
	}{statuses, segments})
	return fmt.Sprintf("%x", sha256.Sum256(findings)), err
}
