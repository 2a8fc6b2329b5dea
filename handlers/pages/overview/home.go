// Package overview has the pages that span all tests: Home, the slots and the impact.
package overview

import (
	"context"
	"maps"
	"net/http"
	"slices"

	"seglift/internal/experiments"

	"github.com/gin-gonic/gin"

	"seglift/internal/customers"

	"seglift/handlers/pages/segmenting"
	"seglift/handlers/pages/site"
	"seglift/handlers/pages/tracking"
)

// Pages has this package's actions.
type Pages struct{ *site.Site }

type homeView struct {
	site.Frame
	Experiments []tracking.Row
	Archived    []*experiments.Experiment
	Paging      site.Paging
	Steps       []firstStep
	Timeline    timeline
	// Slots counts them all, also those that the timeline leaves out.
	Slots int
	Stale []staleList
}

// staleList is a list of customers whose scheduled load failed.
type staleList struct {
	customers.Dataset
	Schedule *customers.Schedule
}

// A firstStep leads from an empty installation to its first test.
type firstStep struct {
	Title, Text, Path string
	Done, Current     bool
}

func (p Pages) Home(c *gin.Context) error {
	all, err := p.App.Experiments.List(c.Request.Context())
	if err != nil {
		return err
	}
	view := homeView{Frame: site.NewFrame(c, site.Home, "Home")}
	isArchived := func(e *experiments.Experiment) bool { return e.Archival != nil }
	view.Archived = slices.DeleteFunc(slices.Clone(all), func(e *experiments.Experiment) bool { return !isArchived(e) })
	all = slices.DeleteFunc(all, isArchived)
	shown, paging := site.PageOf(c, all, func(e *experiments.Experiment) string { return e.Name })
	view.Paging = paging
	for _, experiment := range shown {
		view.Experiments = append(view.Experiments, tracking.Row{Experiment: experiment, Now: p.App.Now()})
	}
	if view.Timeline, view.Slots, err = p.homeTimeline(c); err != nil {
		return err
	}
	if view.Stale, err = p.staleLists(c.Request.Context()); err != nil {
		return err
	}
	if len(all) == 0 {
		if view.Steps, err = p.firstSteps(c); err != nil {
			return err
		}
	}
	return p.Render(c, http.StatusOK, "home", view)
}

func (p Pages) staleLists(ctx context.Context) (stale []staleList, err error) {
	schedules, err := p.App.Customers.Schedules(ctx)
	maps.DeleteFunc(schedules, func(_ string, s *customers.Schedule) bool { return s.Failure == "" })
	if err != nil || len(schedules) == 0 {
		return nil, err
	}
	lists, err := p.App.Customers.Datasets(ctx)
	for _, list := range lists {
		if schedule := schedules[list.ListID]; schedule != nil {
			stale = append(stale, staleList{list, schedule})
		}
	}
	return stale, err
}

func (p Pages) firstSteps(c *gin.Context) ([]firstStep, error) {
	datasets, err := p.App.Customers.Datasets(c.Request.Context())
	if err != nil {
		return nil, err
	}
	frozen, err := segmenting.Frozen(c.Request.Context(), p.App)
	if err != nil {
		return nil, err
	}
	steps := []firstStep{
		{Title: "Upload customers", Text: "A customer list or an order export, just as it is.", Path: "/customers/new", Done: len(datasets) > 0},
		{Title: "Find segments", Text: "See which groups there are and whether they are real, then freeze them.", Path: "/segments",
			Done: len(frozen) > 0},
		{Title: "Plan a test", Text: "Say what tailoring costs, and learn what a test can tell you before you send it.",
			Path: "/experiments/new"},
	}
	steps[slices.IndexFunc(steps, func(step firstStep) bool { return !step.Done })].Current = true
	return steps, nil
}
