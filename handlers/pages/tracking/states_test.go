package tracking

import (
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
		view := runView{View: View{Experiment: Row{Experiment: &experiments.Experiment{}}}, Latest: &count}
		part, err := templates.RenderPart("experiment-run", "counted", view)
		if text := string(part); err != nil || !strings.Contains(text, want) || strings.Contains(text, "every 2s") != (count.Status == segments.StatusRunning) {
			t.Errorf("%s: %v\n%s", count.Status, err, text)
		}
	}
}
