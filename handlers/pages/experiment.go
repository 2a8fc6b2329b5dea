package pages

import (
	"math"
	"time"

	"github.com/gin-gonic/gin"

	"seglift/analysis"
	"seglift/base/human"
	"seglift/handlers/access"
	"seglift/internal/auth"
	"seglift/internal/experiments"
	"seglift/internal/report"
	"seglift/randomize"
	"seglift/web"
)

func experimentPath(experiment *experiments.Experiment, page string) string {
	return "/experiments/" + experiment.ID + "/" + page
}

// experimentRow is an experiment as of now.
type experimentRow struct {
	*experiments.Experiment
	now time.Time
}

var stageBadges = map[experiments.Stage]web.Status{
	experiments.StageDraft:        {Tone: web.Neutral, Text: "Draft", Symbol: "pencil"},
	experiments.StageScheduled:    {Tone: web.Info, Text: "Scheduled", Symbol: "lock"},
	experiments.StageRunning:      {Tone: web.Info, Text: "Running", Symbol: "clock"},
	experiments.StageReadyToClose: {Tone: web.Warn, Text: "Ready to close", Symbol: "file-text"},
	experiments.StageClosed:       {Tone: web.Good, Text: "Finished"},
	experiments.StageRolledOut:    {Tone: web.Good, Text: "Rolled out", Symbol: "rocket"},
	experiments.StageCancelled:    {Tone: web.Neutral, Text: "Cancelled", Symbol: "ban"},
}

func (e experimentRow) Badge() web.Status {
	if e.Archival != nil {
		return web.Status{Tone: web.Neutral, Text: "Archived", Symbol: "ban"}
	}
	if latest := e.Latest(); latest != nil && latest.Status == analysis.Invalid {
		return web.Status{Tone: web.Bad, Text: "Invalid"}
	}
	switch rollout := e.Rollout; {
	case rollout.Flagged():
		return web.Status{Tone: web.Warn, Text: "Check the roll-out"}
	case rollout != nil && rollout.Status != randomize.Serving:
		return web.Status{Tone: web.Neutral, Text: "Roll-out " + string(rollout.Status), Symbol: "ban"}
	}
	return stageBadges[e.Stage]
}

// Open reports whether the test is registered, and neither closed nor cancelled.
func (e experimentRow) Open() bool { return e.State == experiments.Registered }

// Latest is the newest stored readout, or nil before closing.
func (e experimentRow) Latest() *experiments.Revision {
	if len(e.Revisions) == 0 {
		return nil
	}
	return &e.Revisions[len(e.Revisions)-1]
}

// When writes a time in the plan's zone.
func (e experimentRow) When(t time.Time) string { return human.Time(t.In(e.Plan.Location())) }

// Enrolled counts the customers in any arm.
// Stops says which segments of an open test get no more waves, or nothing if all go on.
func (e experimentRow) Stops() string {
	if !e.Open() {
		return ""
	}
	return report.Stops(e.Plan, e.Stopped, e.now)
}

func (e experimentRow) Enrolled() (customers int) {
	for _, tally := range e.Segments {
		for _, size := range tally.Arms {
			customers += size
		}
	}
	return customers
}

// Elapsed is the share of the time from the first send to the last window's end that has passed.
func (e experimentRow) Elapsed() float64 {
	return min(max(e.now.Sub(*e.WindowStart).Seconds()/e.WindowEnd.Sub(*e.WindowStart).Seconds(), 0), 1)
}

func (e experimentRow) TimeLeft() string {
	switch {
	case e.now.Before(*e.WindowStart):
		return "Sends in " + roughly(e.WindowStart.Sub(e.now))
	case e.now.Before(*e.WindowEnd):
		return roughly(e.WindowEnd.Sub(e.now)) + " left"
	}
	return "The window has ended"
}

func roughly(d time.Duration) string {
	switch {
	case d > 47*time.Hour:
		return human.Quantity(int(math.Round(d.Hours()/24)), "day")
	case d > 90*time.Minute:
		return human.Quantity(int(math.Round(d.Hours())), "hour")
	}
	return human.Quantity(int(math.Ceil(d.Minutes())), "minute")
}

// openExperiment goes to the page that matters at the test's stage.
func (p *Pages) openExperiment(c *gin.Context, experiment *experiments.Experiment) error {
	page := "run"
	switch {
	case experiment.State == experiments.Drafted && access.Caller(c.Request.Context()).Can(auth.Manage):
		page = "edit"
	case experiment.State == experiments.Drafted:
		page = "review"
	case experiment.State == experiments.Closed:
		page = "readout"
	}
	return redirect(c, experimentPath(experiment, page), "")
}

// testRequest is a request about a registered experiment.
type testRequest struct {
	*gin.Context
	experiment experimentRow
}

func (p *Pages) withRegistered(do func(testRequest) error) action {
	return with(p.app.Experiments.Get, func(c *gin.Context, experiment *experiments.Experiment) error {
		if experiment.State == experiments.Drafted {
			return redirect(c, experimentPath(experiment, "review"), "")
		}
		return do(testRequest{c, experimentRow{experiment, p.app.Now()}})
	})
}

func (r testRequest) goTo(page, flash string) error {
	return redirect(r.Context, experimentPath(r.experiment.Experiment, page), flash)
}

// testView is what every tab of a registered experiment shows.
type testView struct {
	formView
	Experiment experimentRow
	Tab        string
}

func (r testRequest) view(tab string, form web.Form) testView {
	return testView{formView{newFrame(r.Context, homeSection, r.experiment.Name), form}, r.experiment, tab}
}

func (v testView) Path() string { return "/experiments/" + v.Experiment.ID }

func (v testView) Tabs() []web.Option {
	if v.Experiment.Cancellation != nil { // it is never read out
		return web.Choices("run|Customers", "plan|Plan")
	}
	tabs := web.Choices("run|Send and track", "readout|Readout")
	if v.Experiment.Latest() != nil && v.Experiment.Plan.Trigger == nil {
		tabs = append(tabs, web.Option{Value: "rollout", Label: "Roll-out"})
	}
	return append(tabs, web.Option{Value: "plan", Label: "Plan"})
}
