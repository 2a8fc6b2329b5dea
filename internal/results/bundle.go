package results

import (
	"context"
	"io"

	"seglift/internal/audit"
	"seglift/internal/experiments"
)

// WriteBundle streams all that "seglift verify" needs. Outcomes and the readout, of one revision
// or with 0 the latest, are in it only once the test is closed.
func (s *Service) WriteBundle(ctx context.Context, w io.Writer, id string, revision int) error {
	r, err := s.experiments.Registered(ctx, id)
	if err != nil {
		return err
	}
	tested, err := s.experiments.Enrolment(ctx, r.Run())
	if err != nil {
		return err
	}
	bundle := &audit.Bundle{
		Plan: r.Plan, Amendments: r.Moves, Fingerprint: r.Fingerprint, Seed: r.Seed, RegisteredAt: *r.RegisteredAt,
		Method: r.Method(), Imported: r.Imported, Customers: tested.Customers, Assignments: tested.Assignments(),
	}
	if bundle.Customers.Households, err = s.experiments.Households(ctx, r.Run()); err != nil {
		return err
	}
	if r.Protocol.IsTriggered() {
		if bundle.Entrants, err = s.experiments.Entrants(ctx, r); err != nil {
			return err
		}
	}
	if bundle.Seal, err = s.experiments.Seal(ctx, r); err != nil {
		return err
	}
	if r.State() == experiments.Closed || revision != 0 {
		stored, err := r.Revision(revision)
		if err != nil {
			return err
		}
		if bundle.Readout, err = s.storedReadout(ctx, stored); err != nil {
			return err
		}
		if bundle.Outcomes, err = s.experiments.ReadOutcomes(ctx, r.Protocol, stored.BlobID); err != nil {
			return err
		}
	}
	return audit.Write(w, bundle)
}
