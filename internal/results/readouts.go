package results

import (
	"context"
	"crypto/sha256"

	"seglift/analysis"
	"seglift/analysis/estimate"
	"seglift/analysis/outcome"
	"seglift/base/problem"
	"seglift/internal/eventlog"
	"seglift/internal/experiments"
	"seglift/internal/people"
	"seglift/internal/report/wording"
	"seglift/internal/snapshot"
	"seglift/storage"
)

// Readout returns a stored revision, or with 0 the latest. Before a test is closed it has none, and
// the readout is made from the events so far: until a window has ended, of health checks alone.
func (s *Service) Readout(ctx context.Context, id string, revision int) (*analysis.Readout, error) {
	r, err := s.experiments.Record(ctx, id)
	if err != nil {
		return nil, err
	}
	readout, err := s.readoutOf(ctx, r, revision)
	if err == nil && r.Import != nil {
		readout.Source = &r.Import.Source
	}
	return readout, err
}

func (s *Service) readoutOf(ctx context.Context, r *experiments.Record, revision int) (*analysis.Readout, error) {
	if r.State() == experiments.Registered && revision == 0 {
		return s.liveReadout(ctx, r, s.experiments.Conditions(r))
	}
	stored, err := r.Revision(revision)
	if err != nil {
		return nil, err
	}
	readout, err := s.storedReadout(ctx, stored)
	if err == nil && stored.Revision < len(r.Readouts) {
		readout.SupersededBy = len(r.Readouts)
	}
	if err == nil && len(r.Changes) > 0 {
		readout.RolloutChanges = r.RolloutChanges()
	}
	return readout, err
}

func (s *Service) storedReadout(ctx context.Context, stored storage.Readout) (*analysis.Readout, error) {
	readout, err := experiments.ReadoutPart.Get(ctx, s.db, stored.BlobID)
	if err != nil {
		return nil, err
	}
	readout.Method = stored.Method // documents of the first method do not name it
	return wording.Word(readout), nil
}

func (s *Service) liveReadout(ctx context.Context, r *experiments.Record, conditions analysis.Conditions) (*analysis.Readout, error) {
	counted, err := s.count(ctx, r)
	if err != nil {
		return nil, err
	}
	return worded(analysis.NewReadout(r.Protocol, counted.summary, conditions))
}

// Miscounts tells of the orders that loads without common order ids leave in doubt for a test, even while its window is open.
func (s *Service) Miscounts(ctx context.Context, id string) (warnings []problem.Warning, err error) {
	r, err := s.experiments.Record(ctx, id)
	if err != nil {
		return nil, err
	}
	counted, err := s.count(ctx, r)
	if err != nil {
		return nil, err
	}
	readout := &analysis.Readout{Plan: r.Protocol.Plan, Warnings: analysis.Miscounts(counted.summary.Log)}
	for _, found := range wording.Word(readout).Warnings {
		warnings = append(warnings, found.Warning)
	}
	return warnings, nil
}

func worded(readout *analysis.Readout, err error) (*analysis.Readout, error) {
	if err != nil {
		return nil, err
	}
	return wording.Word(readout), nil
}

// counts is the little that readouts need of a test's outcomes.
type counts struct {
	summary  *estimate.Summary
	log      *outcome.Log
	hasSends bool
	cells    int
}

// countsVersion is what a test's counts depend on.
type countsVersion struct {
	record [sha256.Size]byte
	// epoch rises when the mapping or the customers change, and events changes with the events that can count.
	epoch  int64
	events eventlog.Stamp
	// identities changes with the ids and addresses by which events find customers.
	identities people.Identities
	entrants   experiments.EntrantsVersion
}

var countsMemo = snapshot.NewMemo[string, countsVersion](func(c *counts) int { return 1024 * c.cells })

func (s *Service) countsVersion(ctx context.Context, r *experiments.Record) (countsVersion, error) {
	epoch, err := s.db.Epoch(ctx, storage.ServingEpoch)
	if err != nil {
		return countsVersion{}, err
	}
	version := countsVersion{record: sha256.Sum256([]byte(r.Version())), epoch: epoch}
	if r.Supplied != nil {
		return version, nil
	}
	if version.identities, err = s.experiments.Identities(ctx); err != nil {
		return countsVersion{}, err
	}
	if version.entrants, err = s.experiments.EntrantsVersion(ctx, r); err != nil {
		return countsVersion{}, err
	}
	rules, err := s.rules(ctx, r.ID)
	if err != nil {
		return countsVersion{}, err
	}
	neighbours, err := s.experiments.Neighbours(ctx, r.ID)
	if err != nil {
		return countsVersion{}, err
	}
	version.events, err = s.events.Log.Stamp(ctx, eventlog.Interest{
		Experiment: r.ID, Alongside: neighbours.Concurrent, Horizon: outcome.Horizon(r.Protocol, s.db.Now()),
		Span: outcome.Reach(r.Protocol), Concerns: outcome.Concerns(r.Protocol, rules),
	})
	return version, err
}

// count sums up a test's outcomes, and keeps the sums until anything changes that they depend on.
func (s *Service) count(ctx context.Context, r *experiments.Record) (*counts, error) {
	version, err := s.countsVersion(ctx, r)
	if err != nil {
		return nil, err
	}
	return countsMemo.Get(ctx, s.store, r.ID, version, func(ctx context.Context) (*counts, error) {
		if err := s.counting.Acquire(ctx, 1); err != nil {
			return nil, err
		}
		defer s.counting.Release(1)
		present, err := s.recount(ctx, r)
		if err != nil {
			return nil, err
		}
		outcomes := present.outcomes
		summary, err := estimate.Summarize(ctx, r.Protocol, present.enrolment, outcomes)
		return &counts{summary, outcomes.Log, outcomes.HasSendLog(), len(r.Protocol.Segments) * r.Protocol.Waves.Count}, err
	})
}
