package pages

import (
	"slices"
	"strings"
	"testing"

	"seglift/internal/experiments"
	"seglift/internal/results"
	"seglift/internal/segments"
	"seglift/web"
)

func TestCountIsPolledOnlyWhileItRuns(t *testing.T) {
	templates, err := web.Parse(web.Pages)
	if err != nil {
		t.Fatal(err)
	}
	for want, count := range map[string]results.Count{
		"The warehouse is counting":       {Status: segments.StatusRunning},
		"The count failed. No such table": {Status: segments.StatusFailed, Failure: "no such table"},
	} {
		view := runView{testView: testView{Experiment: experimentRow{Experiment: &experiments.Experiment{}}}, Latest: &count}
		part, err := templates.RenderPart("experiment-run", "counted", view)
		if text := string(part); err != nil || !strings.Contains(text, want) || strings.Contains(text, "every 2s") != (count.Status == segments.StatusRunning) {
			t.Errorf("%s: %v\n%s", count.Status, err, text)
		}
	}
}

func TestRevisionCanOverturnARollOut(t *testing.T) {
	experiment := &experiments.Experiment{Rollout: &experiments.Rollout{}, Revisions: []experiments.Revision{{Winners: []string{"a", "b"}}, {Winners: []string{"b", "c"}}}}
	experiment.Rollout.Winners = experiment.Revisions[0].Winners
	if got := (rolloutView{testView: testView{Experiment: experimentRow{Experiment: experiment}}}).Overturned(); !slices.Equal(got, []string{"a"}) {
		t.Errorf("got %q", got)
	}
}
