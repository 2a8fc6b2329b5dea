package app

import (
	"context"
	"slices"
	"strings"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design"
	"seglift/internal/drafts"
	"seglift/internal/experiments"
	"seglift/storage"
)

// AmendExperiment moves an open test's send time, which is read in the plan's time zone.
func (a *App) AmendExperiment(ctx context.Context, id, sendAt, reason string) (*experiments.Experiment, error) {
	return a.amend(ctx, id, sendAt, reason, func(*experiments.Record, design.Amendment) error { return nil })
}

// ErrWouldBeRetrospective matches the refusal of [App.AmendUnlessRetrospective].
const ErrWouldBeRetrospective problem.Code = "would_be_retrospective"

// AmendUnlessRetrospective is [App.AmendExperiment] for a time that may be a slip. It refuses to bring on that label, which is for good.
func (a *App) AmendUnlessRetrospective(ctx context.Context, id, sendAt, reason string) (*experiments.Experiment, error) {
	return a.amend(ctx, id, sendAt, reason, func(r *experiments.Record, move design.Amendment) error {
		label := func(moves []design.Amendment) string { return r.Plan.Retrospective(*r.RegisteredAt, r.Imported, moves) }
		if label(r.Moves) != "" || label(append(slices.Clone(r.Moves), move)) == "" {
			return nil
		}
		return ErrWouldBeRetrospective.Mark(problem.Conflict.Errorf("moving the send to %s would label the test retrospective, "+
			"and that cannot be undone; check the date, or confirm that it is right", human.Time(move.To.In(r.Protocol.Location()))))
	})
}

// amend moves a send, if accept returns no error.
func (a *App) amend(
	ctx context.Context, id, sendAt, reason string, accept func(*experiments.Record, design.Amendment) error,
) (*experiments.Experiment, error) {
	return a.Experiments.Changed(ctx, id, func(ctx context.Context, r *experiments.Record) error {
		if err := r.Require(experiments.Registered); err != nil {
			return err
		}
		to, err := design.ParseTime(sendAt, r.Protocol.Location())
		if err != nil {
			return problem.Fieldf("send_at", "%v", err)
		}
		if len(r.Stops) > 0 {
			return problem.Conflict.Errorf("a look has settled part of %q, so its send time can no longer move", r.Plan.Name)
		}
		if r.Supplied != nil {
			return problem.Conflict.Errorf("%q is read from %s, which was counted for its present window; go back to the event log first",
				r.Plan.Name, r.Supplied.Source)
		}
		if r.SegmentationID != nil {
			segmentation, err := a.Segments.FrozenSegmentation(ctx, *r.SegmentationID)
			if err != nil {
				return err
			}
			if err := drafts.CheckSendFollows(to, segmentation); err != nil {
				return err
			}
		}
		firstSent, err := a.Results.FirstSent(ctx, r)
		if err == nil && firstSent.IsZero() {
			firstSent, err = a.Results.FirstSentNear(ctx, r, to)
		}
		if err != nil {
			return err
		}
		amendment, err := r.Protocol.Plan.Amend(to, reason, a.Now(), firstSent)
		if err != nil {
			return err
		}
		if err := accept(r, amendment); err != nil {
			return err
		}
		amendment.By = storage.Actor(ctx)
		detail := r.Plan.Name + ": send moved to " + human.Time(amendment.To)
		return a.Experiments.Commit(ctx, r, "experiment.amend", detail, func(ctx context.Context) error {
			// What the send log shows has happened, overlap or not, and the window must follow it.
			if logged := !firstSent.IsZero() && !amendment.Retrospective; !logged {
				if err := a.Experiments.CheckMove(ctx, r, r.SentAt([]design.Amendment{amendment}).Period()); err != nil {
					return err
				}
			}
			return a.db.AddAmendment(ctx, storage.Amendment{ExperimentID: r.ID, Number: len(r.Amendments) + 1, Amendment: amendment})
		})
	})
}

// CancelExperiment gives up an open test, which stays on record. Its lookups say not to send.
// Once the send time has come, its customers stay out of other tests until the window ends.
func (a *App) CancelExperiment(ctx context.Context, id, reason string) (*experiments.Experiment, error) {
	reason = strings.TrimSpace(reason)
	return a.Experiments.Changed(ctx, id, func(ctx context.Context, r *experiments.Record) error {
		if r.State() != experiments.Registered {
			return r.Require(experiments.Cancelled)
		}
		if err := experiments.CheckReason(reason, "the test is cancelled", "later readouts will show it"); err != nil {
			return err
		}
		firstSent, err := a.Results.FirstSent(ctx, r)
		if err != nil {
			return err
		}
		return a.Experiments.Commit(ctx, r, "experiment.cancel", r.Plan.Name, func(ctx context.Context) error {
			cancellation := storage.Cancellation{ExperimentID: r.ID, At: a.Now(), Actor: storage.Actor(ctx), Reason: reason}
			cancellation.WavesSent = r.Protocol.WavesSent(cancellation.At)
			if !firstSent.IsZero() {
				cancellation.WavesSent = max(cancellation.WavesSent, 1)
			}
			return a.db.AddCancellation(ctx, cancellation)
		})
	})
}
