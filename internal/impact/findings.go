package impact

import (
	"context"
	"slices"

	"seglift/analysis"
	"seglift/analysis/programme"
	"seglift/design"
	"seglift/internal/experiments"
	"seglift/randomize"
	"seglift/storage"
)

// lifeOfRollout runs from a roll-out's start until it was ended, or else to the period's end. It is empty without one.
func (s *Scope) lifeOfRollout(r *experiments.Record) design.Period {
	if r.Rollout == nil {
		return design.Period{}
	}
	life := design.Period{Start: r.Rollout.At, End: s.End}
	for _, change := range r.RolloutChanges() {
		if change.Kind == randomize.End {
			life.End = change.At
		}
	}
	return life
}

// Findings lists the period's tests and roll-outs, the latest first. A roll-out is there once for each stored measurement
// that touches the period, or else once. Their figures are left to [Service.Fill], so that a page reads only its own.
func (s *Scope) Findings() []programme.Finding {
	findings := []programme.Finding{}
	add := func(r *experiments.Record, kind programme.Kind, period design.Period, verdict design.Verdict, measurement int) {
		zone := s.Start.Location()
		findings = append(findings, programme.Finding{
			Kind: kind, ExperimentID: r.ID, Name: r.Plan.Name, Slot: r.Plan.SlotName(), From: period.Start.In(zone), To: period.End.In(zone),
			Measurement: measurement, Verdict: verdict, Currency: r.Plan.Currency,
		})
	}
	for _, r := range s.running() {
		var verdict design.Verdict
		if r.State() == experiments.Closed {
			verdict = r.LatestReadout().Verdict
		}
		held, _ := r.HeldPeriod()
		add(r, programme.Test, held, verdict, 0)
	}
	for _, r := range s.records {
		before := len(findings)
		for _, m := range r.Measurements {
			if measured := (design.Period{Start: m.Summary.From, End: m.Summary.To}); measured.Overlaps(s.Period) {
				add(r, programme.Rollout, measured, m.Summary.Verdict, m.Number)
			}
		}
		if life := s.lifeOfRollout(r); len(findings) == before && life.Overlaps(s.Period) {
			add(r, programme.Rollout, life, "", 0)
		}
	}
	slices.SortStableFunc(findings, func(a, b programme.Finding) int { return b.From.Compare(a.From) })
	return findings
}

// Fill gives some of a scope's findings the profit of their stored readouts. One that failed a health check gets none.
func (s *Service) Fill(ctx context.Context, scope *Scope, findings []programme.Finding) error {
	for i, finding := range findings {
		if finding.Verdict == "" {
			continue
		}
		readout, err := experiments.ReadoutPart.Get(ctx, s.db, scope.readoutOf(finding))
		if err != nil {
			return err
		}
		if readout.Pooled != nil && readout.Status != analysis.Invalid {
			findings[i].Profit = readout.Pooled.Profit
		}
	}
	return nil
}

func (s *Scope) readoutOf(finding programme.Finding) storage.Blob {
	r := s.records[slices.IndexFunc(s.records, func(r *experiments.Record) bool { return r.ID == finding.ExperimentID })]
	if finding.Kind == programme.Test {
		return r.LatestReadout().BlobID
	}
	return r.Measurements[finding.Measurement-1].BlobID
}
