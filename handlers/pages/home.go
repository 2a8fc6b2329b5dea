package pages

import (
	"net/http"
	"slices"

	"seglift/internal/experiments"

	"github.com/gin-gonic/gin"
)

type homeView struct {
	frame
	Experiments []experimentRow
	Archived    []*experiments.Experiment
	Paging      paging
	Steps       []firstStep
	Timeline    timeline
	// Slots counts them all, also those that the timeline leaves out.
	Slots int
}

// A firstStep leads from an empty installation to its first test.
type firstStep struct {
	Title, Text, Path string
	Done, Current     bool
}

func (p *Pages) home(c *gin.Context) error {
	all, err := p.app.Experiments.List(c.Request.Context())
	if err != nil {
		return err
	}
	view := homeView{frame: newFrame(c, homeSection, "Home")}
	isArchived := func(e *experiments.Experiment) bool { return e.Archival != nil }
	view.Archived = slices.DeleteFunc(slices.Clone(all), func(e *experiments.Experiment) bool { return !isArchived(e) })
	all = slices.DeleteFunc(all, isArchived)
	shown, paging := pageOf(c, all, func(e *experiments.Experiment) string { return e.Name })
	view.Paging = paging
	for _, experiment := range shown {
		view.Experiments = append(view.Experiments, experimentRow{experiment, p.app.Now()})
	}
	if view.Timeline, view.Slots, err = p.homeTimeline(c); err != nil {
		return err
	}
	if len(all) == 0 {
		if view.Steps, err = p.firstSteps(c); err != nil {
			return err
		}
	}
	return p.render(c, http.StatusOK, "home", view)
}

func (p *Pages) firstSteps(c *gin.Context) ([]firstStep, error) {
	datasets, err := p.app.Customers.Datasets(c.Request.Context())
	if err != nil {
		return nil, err
	}
	frozen, err := p.frozenSegmentations(c.Request.Context())
	if err != nil {
		return nil, err
	}
	steps := []firstStep{
		{Title: "Upload customers", Text: "A customer list or an order export, just as it is.", Path: "/customers/new", Done: len(datasets) > 0},
		{Title: "Find segments", Text: "See which groups there are and whether they are real, then freeze them.", Path: "/segments", Done: len(frozen) > 0},
		{Title: "Plan a test", Text: "Say what tailoring costs, and learn what a test can tell you before you send it.", Path: "/experiments/new"},
	}
	steps[slices.IndexFunc(steps, func(step firstStep) bool { return !step.Done })].Current = true
	return steps, nil
}

// nextSteps gives each of the app's next actions its button, and the page that does it.
var nextSteps = map[string]struct{ label, page string }{
	"register": {"Continue", "edit"}, "send": {"Get the send lists", "run"}, "add_events": {"Add events", "run"},
	"look": {"Read the look", "readout"}, "close": {"Read and close", "readout"}, "roll_out": {"See the readout", "readout"},
	"read": {"See the readout", "readout"}, "remeasure": {"See the roll-out", "rollout"},
}

func (e experimentRow) NextLabel() string { return nextSteps[e.Next.Code].label }

func (e experimentRow) NextPath() string {
	return experimentPath(e.Experiment, nextSteps[e.Next.Code].page)
}

func (e experimentRow) IsDraft() bool { return e.State == experiments.Drafted }
