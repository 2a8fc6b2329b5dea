// Package tracking has the pages of a registered test: sending it, its outcomes, its readout and its roll-out.
package tracking

import (
	"math"
	"time"

	"github.com/gin-gonic/gin"

	"seglift/analysis"
	"seglift/base/human"
	"seglift/handlers/access"
	"seglift/handlers/pages/site"
	"seglift/internal/auth"
	"seglift/internal/experiments"
	"seglift/internal/report"
	"seglift/randomize"
	"seglift/web"
)

// Pages has this package's actions.
type Pages struct{ *site.Site }

// Row is an experiment as of now.
type Row struct {
	*experiments.Experiment
	Now time.Time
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

func (e Row) Badge() web.Status {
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
func (e Row) Open() bool { return e.State == experiments.Registered }

// Latest is the newest stored readout, or nil before closing.
func (e Row) Latest() *experiments.Revision {
	if len(e.Revisions) == 0 {
		return nil
	}
	return &e.Revisions[len(e.Revisions)-1]
}

// When writes a time in the plan's zone.
func (e Row) When(t time.Time) string { return human.Time(t.In(e.Plan.Location())) }

// Stops says which segments of an open test get no more waves, or nothing if all go on.
func (e Row) Stops() string {
	if !e.Open() {
		return ""
	}
	return report.Stops(e.Plan, e.Stopped, e.Now)
}

// Enrolled counts the customers in any arm.
func (e Row) Enrolled() (customers int) {
	for _, tally := range e.Segments {
		for _, size := range tally.Arms {
			customers += size
		}
	}
	return customers
}

// Elapsed is the share of the time from the first send to the last window's end that has passed.
func (e Row) Elapsed() float64 {
	return min(max(e.Now.Sub(*e.WindowStart).Seconds()/e.WindowEnd.Sub(*e.WindowStart).Seconds(), 0), 1)
}

func (e Row) TimeLeft() string {
	switch {
	case e.Now.Before(*e.WindowStart):
		return "Sends in " + roughly(e.WindowStart.Sub(e.Now))
	case e.Now.Before(*e.WindowEnd):
		return roughly(e.WindowEnd.Sub(e.Now)) + " left"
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

// OpenExperiment goes to the page that matters at the test's stage.
func (p Pages) OpenExperiment(c *gin.Context, experiment *experiments.Experiment) error {
	page := "run"
	switch {
	case experiment.State == experiments.Drafted && access.Caller(c.Request.Context()).Can(auth.Manage):
		page = "edit"
	case experiment.State == experiments.Drafted:
		page = "review"
	case experiment.State == experiments.Closed:
		page = "readout"
	}
	return site.Redirect(c, site.ExperimentPath(experiment, page), "")
}

// Request is a request about a registered experiment.
type Request struct {
	*gin.Context
	Experiment Row
}

func (p Pages) WithRegistered(do func(Request) error) site.Action {
	return site.With(p.App.Experiments.Get, func(c *gin.Context, experiment *experiments.Experiment) error {
		if experiment.State == experiments.Drafted {
			return site.Redirect(c, site.ExperimentPath(experiment, "review"), "")
		}
		return do(Request{c, Row{experiment, p.App.Now()}})
	})
}

func (r Request) path(page string) string { return site.ExperimentPath(r.Experiment.Experiment, page) }

func (r Request) goTo(page, flash string) error {
	return site.Redirect(r.Context, r.path(page), flash)
}

// View is what every tab of a registered experiment shows.
type View struct {
	site.Frame
	Experiment Row
	Tab        string
}

func (r Request) View(tab string, form web.Form) View {
	return View{site.NewFrame(r.Context, site.Home, r.Experiment.Name).With(form), r.Experiment, tab}
}

func (v View) Path() string { return "/experiments/" + v.Experiment.ID }

func (v View) Tabs() []web.Option {
	if v.Experiment.Cancellation != nil { // it is never read out
		return web.Choices("run|Customers", "plan|Plan")
	}
	tabs := web.Choices("run|Send and track", "readout|Readout")
	if v.Experiment.Latest() != nil && v.Experiment.Plan.Trigger == nil {
		tabs = append(tabs, web.Option{Value: "rollout", Label: "Roll-out"})
	}
	return append(tabs, web.Option{Value: "plan", Label: "Plan"})
}

// CanTeach reports whether a test has a valid stored readout to learn from.
func (e Row) CanTeach() bool {
	return e.Latest() != nil && e.Latest().Status != analysis.Invalid && e.Archival == nil
}

// nextSteps gives each of the app's next actions its button, and the page that does it.
var nextSteps = map[string]struct{ label, page string }{
	"register": {"Continue", "edit"}, "send": {"Get the send lists", "run"}, "add_events": {"Add events", "run"},
	"look": {"Read the look", "readout"}, "close": {"Read and close", "readout"}, "roll_out": {"See the readout", "readout"},
	"read": {"See the readout", "readout"}, "remeasure": {"See the roll-out", "rollout"},
}

func (e Row) NextLabel() string { return nextSteps[e.Next.Code].label }

func (e Row) NextPath() string {
	return site.ExperimentPath(e.Experiment, nextSteps[e.Next.Code].page)
}

func (e Row) IsDraft() bool { return e.State == experiments.Drafted }
