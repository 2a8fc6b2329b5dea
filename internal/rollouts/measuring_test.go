package rollouts_test

import (
	"testing"
	"time"

	"seglift/analysis"
	"seglift/design"
	"seglift/internal/app/apptest"
	. "seglift/internal/app/shoptest"
	"seglift/internal/customers"
	"seglift/internal/experiments"
	"seglift/internal/results"
	"seglift/internal/rollouts"
	"seglift/randomize"
)

func measureFortnight(s *Shop, runID string, from time.Time) *analysis.Readout {
	s.T.Helper()
	period := results.Remeasurement{From: from.Format(time.RFC3339), To: from.Add(14 * Day).Format(time.RFC3339), ConfirmComplete: true}
	readout, err := s.Results.Remeasure(s.T.Context(), experiments.TestID(runID), period)
	NoError(s.T, err)
	return readout
}

// followVersion uploads the first so many customers as the list's next version, which a roll-out takes up.
func followVersion(s *Shop, runID string, size int) (datasetID string) {
	s.T.Helper()
	upload := customers.DatasetUpload{File: apptest.CSV(ShopCSV(0, size)), Replaces: s.Segmentation.DatasetID}
	version, err := s.Customers.Upload(s.T.Context(), upload)
	NoError(s.T, err)
	s.LookUp(runID, "c0")
	return version.ID
}

func TestThoseWhomANewerRolloutHadAreNotMeasuredEvenAfterItHasEnded(t *testing.T) {
	s := NewShop(t, 2000)
	older := s.RolledOut()
	s.ChangeRollout(experiments.TestID(older), randomize.ChangeActions, map[string]design.Action{"lapsed": design.Tailored})
	newer := s.Register(SentAt(WindowEnd)).ID
	s.LoyalWins(WindowEnd.Add(14*Day-time.Hour), s.Assignments(newer))
	s.Clock.Set(WindowEnd.Add(14 * Day))
	s.CloseTest(newer, results.Closing{})
	_, err := s.Rollouts.RollOut(t.Context(), newer, rollouts.Request{})
	NoError(t, err)

	shared, later := WindowEnd.Add(15*Day), WindowEnd.Add(31*Day)
	s.Clock.Set(WindowEnd.Add(30 * Day))
	readout := measureFortnight(s, older, shared)
	Same(t, "measured while the newer one has the loyal", Entered(readout), 1000)
	Same(t, "the status", readout.Status, analysis.Final)

	s.ChangeRollout(newer, randomize.End, nil)
	s.Clock.Set(later.Add(15 * Day))
	Same(t, "measured in the same period, after its end", Entered(measureFortnight(s, older, shared)), 1000)
	Same(t, "measured in a later period", Entered(measureFortnight(s, older, later)), 2000)
}

func TestThoseWhomOnlyAWrongVersionBroughtAreNotMeasured(t *testing.T) {
	s, ctx := NewShop(t, 2000), t.Context()
	runID := s.RolledOut()
	wrong := followVersion(s, runID, 6000)
	_, err := s.Customers.TakeBack(ctx, wrong)
	NoError(t, err)
	followVersion(s, runID, 2200)
	s.Clock.Advance(16 * Day)
	Same(t, "the loyal", Entered(measureFortnight(s, runID, WindowEnd.Add(Day))), 1100)
	NoError(t, s.Customers.Delete(ctx, wrong))
	Same(t, "after it is deleted", Entered(measureFortnight(s, runID, WindowEnd.Add(Day))), 1100)
}

func TestAPeriodOutlivesTheVersionThatARolloutThenFollowed(t *testing.T) {
	s := NewShop(t, 2000)
	runID := s.RolledOut()
	s.HoldOut(0.1)
	old, from := followVersion(s, runID, 2000), WindowEnd.Add(Day)
	s.Clock.Advance(16 * Day)
	followVersion(s, runID, 2400)
	request := Between(from, from.Add(14*Day))
	request.Sends = map[string]int{design.DefaultSlot: 2}
	cost, measured := s.ImpactOf(request).Cost, Entered(measureFortnight(s, runID, from))

	NoError(t, s.Customers.Delete(t.Context(), old))
	Same(t, "the cost", s.OnReplica().ImpactOf(request).Cost, cost)
	Same(t, "measured", Entered(measureFortnight(s, runID, from)), measured)
}
