package rollouts_test

import (
	"strings"
	"testing"

	"seglift/design"
	"seglift/internal/app/apptest"
	. "seglift/internal/app/shoptest"
	"seglift/internal/customers"
	"seglift/internal/experiments"
	"seglift/randomize"
)

func TestAReplayGivesWhatWasServedAtEachStep(t *testing.T) {
	s, ctx := NewShop(t, 4000), t.Context()
	s.Suppress("c7")
	runID := s.RolledOut(func(p *design.Plan) { p.Household = "home" })
	id := experiments.TestID(runID)
	swapped := strings.NewReplacer("loyal", "lapsed", "lapsed", "loyal").Replace(ShopCSV(101, 4101))

	var runs []*experiments.Run
	var served []experiments.Enrolment
	for _, step := range []func(){
		func() {},
		func() {
			s.ChangeRollout(id, randomize.ChangeActions, map[string]design.Action{"lapsed": design.Tailored})
		},
		func() {
			_, err := s.Customers.Upload(ctx, customers.DatasetUpload{File: apptest.CSV(swapped), Replaces: s.Segmentation.DatasetID})
			NoError(t, err)
			s.LookUp(runID, "c4050") // which takes the version up
		},
		func() { s.ChangeRollout(id, randomize.Pause, nil) },
		func() { s.ChangeRollout(id, randomize.Resume, nil) },
	} {
		step()
		run, err := s.Experiments.Run(ctx, runID)
		NoError(t, err)
		enrolment, err := s.Experiments.Served(ctx, run)
		NoError(t, err)
		runs, served = append(runs, run), append(served, enrolment)
	}
	last := runs[len(runs)-1]
	Same(t, "cohorts", len(last.Cohorts), 2)

	replay, err := s.Experiments.Replay(ctx, last.Test)
	NoError(t, err)
	for i, then := range runs {
		got, err := replay(then)
		NoError(t, err)
		Same(t, "the placements of "+then.String(), got.Placements, served[i].Placements)
		Same(t, "the segments of "+then.String(), got.Labels, served[i].Labels)
	}
}
