package lists

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/gin-gonic/gin"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/handlers/pages/input"
	"seglift/handlers/pages/site"
	"seglift/internal/customers"
	"seglift/internal/events"
	"seglift/web"
)

type versionsView struct {
	site.Frame
	Current  *customers.DatasetDetail
	Versions []customers.Dataset
	Paging   site.Paging
	// Earlier says that there is a version to go back to.
	Earlier  bool
	Schedule *customers.Schedule
	Sources  []web.Option
}

func versionsPath(dataset *customers.DatasetDetail) string {
	return "/customers/" + dataset.ID + "/versions"
}

func timetableBindings(t *customers.Timetable) input.Bindings {
	return input.Bindings{
		input.Bind("source_id", &t.SourceID, input.String),
		input.Bind("every", &t.Every, input.Text[customers.Period]()),
		input.Bind("time_zone", &t.TimeZone, input.String),
		input.Bind("first_at", &t.FirstAt, input.Time(func() *time.Location { return t.Location() })),
	}
}

func (p Pages) ShowVersions(c *gin.Context, current *customers.DatasetDetail) error {
	return p.renderVersions(c, http.StatusOK, current, web.Form{})
}

// renderVersions fills the form with the list's timetable, unless it was typed in.
func (p Pages) renderVersions(c *gin.Context, status int, current *customers.DatasetDetail, form web.Form) error {
	ctx := c.Request.Context()
	versions, err := p.App.Customers.Versions(ctx, current.ID)
	if err != nil {
		return err
	}
	sources, err := p.App.Events.Sources(ctx)
	if err != nil {
		return err
	}
	schedule, err := p.App.Customers.Schedule(ctx, current.ID)
	if err != nil && problem.KindOf(err) != problem.NotFound {
		return err
	}
	if form.Values == nil {
		timetable := customers.Timetable{Every: customers.Weekly}
		if schedule != nil {
			timetable = schedule.Timetable
		}
		form.Values = timetableBindings(&timetable).Form().Values
	}
	sources = slices.DeleteFunc(sources, func(s events.Source) bool { return s.CustomersQuery == "" })
	view := versionsView{
		Frame: site.NewFrame(c, site.Customers, "Versions of "+current.Name).With(form), Current: current, Schedule: schedule,
		Sources: site.Options(sources, func(s events.Source) web.Option { return web.Option{Value: s.ID, Label: s.Name} }),
		Earlier: slices.ContainsFunc(versions, func(d customers.Dataset) bool { return d.ID != current.ID && d.TakenBackAt == nil }),
	}
	view.Versions, view.Paging = site.PageOf(c, versions, func(d customers.Dataset) string { return "Version " + strconv.Itoa(d.Version) })
	return p.Render(c, status, "dataset-versions", view)
}

func (p Pages) TakeBackVersion(c *gin.Context) error {
	restored, err := p.App.Customers.TakeBack(c.Request.Context(), c.Param("id"))
	if err != nil {
		return err
	}
	return site.Redirect(c, versionsPath(restored), fmt.Sprintf("Version %d is current again.", restored.Version))
}

func (p Pages) DeleteList(c *gin.Context) error {
	if err := p.App.Customers.DeleteList(c.Request.Context(), c.Param("id")); err != nil {
		return err
	}
	return site.Redirect(c, "/customers", "Every version, and their segmentations, are deleted.")
}

func (p Pages) SaveSchedule(c *gin.Context, current *customers.DatasetDetail) error {
	form := site.Posted(c)
	var timetable customers.Timetable
	err := timetableBindings(&timetable).Read(form)
	if err == nil {
		_, err = p.App.Customers.SetSchedule(c.Request.Context(), current.ID, timetable)
	}
	if err != nil {
		return p.renderVersions(c, site.Refuse(c, &form, err), current, form)
	}
	return site.Redirect(c, versionsPath(current), "The schedule is saved.")
}

func (p Pages) StopSchedule(c *gin.Context, current *customers.DatasetDetail) error {
	if err := p.App.Customers.StopSchedule(c.Request.Context(), current.ID); err != nil {
		return err
	}
	return site.Redirect(c, versionsPath(current), "The schedule is stopped.")
}

func (p Pages) LoadVersion(c *gin.Context, current *customers.DatasetDetail) error {
	form := site.Posted(c)
	request := customers.SourceLoad{SourceID: form.Get("source_id"), Replaces: current.ID, Confirmed: form.Checked(customers.ConfirmField)}
	dataset, err := p.App.Customers.Load(c.Request.Context(), request)
	if err != nil {
		return p.renderVersions(c, site.Refuse(c, &form, err), current, form)
	}
	return showLoaded(c, dataset)
}

func versionLoaded(dataset *customers.DatasetDetail) string {
	text := fmt.Sprintf("Version %d has %s.", dataset.Version, human.Quantity(dataset.Customers, "customer"))
	if dataset.Segmentations > 0 {
		text += " Each is in the segment that suits them now."
	}
	return text
}
