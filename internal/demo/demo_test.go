package demo_test

import (
	"slices"
	"testing"

	"seglift/internal/app/apptest"
	"seglift/internal/demo"
	"seglift/internal/experiments"
	"seglift/storage/storagetest"
)

func TestTheShopHasATestAtEveryStage(t *testing.T) {
	location := storagetest.Location(t)
	if err := demo.Fill(t.Context(), location); err != nil {
		t.Fatal(err)
	}
	service := apptest.Open(t, location, &apptest.Clock{})
	all, err := service.Experiments.List(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var stages []experiments.Stage
	for _, e := range all {
		stages = append(stages, e.Stage)
		if e.Retrospective != "" {
			t.Errorf("%s is retrospective: %s", e.Name, e.Retrospective)
		}
	}
	want := []experiments.Stage{experiments.StageDraft, experiments.StageRunning, experiments.StageRolledOut, experiments.StageClosed}
	if !slices.Equal(stages, want) {
		t.Fatalf("got the stages %v, want %v", stages, want)
	}
	learnt, err := service.Segments.Get(t.Context(), all[2].SegmentationID)
	if err != nil || learnt.LearntFrom == nil || learnt.LearntFrom.ExperimentID != all[3].ID || learnt.Result.Gain.Low <= 0 {
		t.Fatalf("the roll-out is of %+v, %v; want segments that were learnt from the finished test, and gain", learnt, err)
	}
	readout, err := service.Results.Readout(t.Context(), all[3].ID, 0)
	if err != nil {
		t.Fatal(err)
	}
	if loyal := readout.Segments[0]; loyal.Name != "Loyal regulars" || *loyal.Lift < 0.03-3**loyal.SE || *loyal.Lift > 0.03+3**loyal.SE {
		t.Errorf("%s has a lift of %v, want about 0.03", loyal.Name, *loyal.Lift)
	}
}
