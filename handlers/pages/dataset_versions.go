package pages

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/gin-gonic/gin"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/internal/customers"
	"seglift/internal/events"
	"seglift/web"
)

type versionsView struct {
	formView
	Current  *customers.DatasetDetail
	Versions []customers.Dataset
	Paging   paging
	// Earlier says that there is a version to go back to.
	Earlier  bool
	Schedule *customers.Schedule
	Sources  []web.Option
}

func versionsPath(dataset *customers.DatasetDetail) string {
	return "/customers/" + dataset.ID + "/versions"
}

func timetableBindings(t *customers.Timetable) bindings {
	return bindings{
		bind("source_id", &t.SourceID, asString), bind("every", &t.Every, asText[customers.Period]()), bind("time_zone", &t.TimeZone, asString),
		bind("first_at", &t.FirstAt, asTime(func() *time.Location { return t.Location() })),
	}
}

func (p *Pages) showVersions(c *gin.Context, current *customers.DatasetDetail) error {
	return p.renderVersions(c, http.StatusOK, current, web.Form{})
}

// renderVersions fills the form with the list's timetable, unless it was typed in.
func (p *Pages) renderVersions(c *gin.Context, status int, current *customers.DatasetDetail, form web.Form) error {
	ctx := c.Request.Context()
	versions, err := p.app.Customers.Versions(ctx, current.ID)
	if err != nil {
		return err
	}
	sources, err := p.app.Events.Sources(ctx)
	if err != nil {
		return err
	}
	schedule, err := p.app.Customers.Schedule(ctx, current.ID)
	if err != nil && problem.KindOf(err) != problem.NotFound {
		return err
	}
	if form.Values == nil {
		timetable := customers.Timetable{Every: customers.Weekly}
		if schedule != nil {
			timetable = schedule.Timetable
		}
		form.Values = timetableBindings(&timetable).form().Values
	}
	sources = slices.DeleteFunc(sources, func(s events.Source) bool { return s.CustomersQuery == "" })
	view := versionsView{
		formView: formView{newFrame(c, customersSection, "Versions of "+current.Name), form}, Current: current, Schedule: schedule,
		Sources: options(sources, func(s events.Source) web.Option { return web.Option{Value: s.ID, Label: s.Name} }),
		Earlier: slices.ContainsFunc(versions, func(d customers.Dataset) bool { return d.ID != current.ID && d.TakenBackAt == nil }),
	}
	view.Versions, view.Paging = pageOf(c, versions, func(d customers.Dataset) string { return "Version " + strconv.Itoa(d.Version) })
	return p.render(c, status, "dataset-versions", view)
}

func (p *Pages) takeBackVersion(c *gin.Context) error {
	restored, err := p.app.Customers.TakeBack(c.Request.Context(), c.Param("id"))
	if err != nil {
		return err
	}
	return redirect(c, versionsPath(restored), fmt.Sprintf("Version %d is current again.", restored.Version))
}

func (p *Pages) deleteList(c *gin.Context) error {
	if err := p.app.Customers.DeleteList(c.Request.Context(), c.Param("id")); err != nil {
		return err
	}
	return redirect(c, "/customers", "Every version, and their segmentations, are deleted.")
}

func (p *Pages) saveSchedule(c *gin.Context, current *customers.DatasetDetail) error {
	form := posted(c)
	var timetable customers.Timetable
	err := timetableBindings(&timetable).read(form)
	if err == nil {
		_, err = p.app.Customers.SetSchedule(c.Request.Context(), current.ID, timetable)
	}
	if err != nil {
		return p.renderVersions(c, refuse(c, &form, err), current, form)
	}
	return redirect(c, versionsPath(current), "The schedule is saved.")
}

func (p *Pages) stopSchedule(c *gin.Context, current *customers.DatasetDetail) error {
	if err := p.app.Customers.StopSchedule(c.Request.Context(), current.ID); err != nil {
		return err
	}
	return redirect(c, versionsPath(current), "The schedule is stopped.")
}

func (p *Pages) loadVersion(c *gin.Context, current *customers.DatasetDetail) error {
	form := posted(c)
	request := customers.SourceLoad{SourceID: form.Get("source_id"), Replaces: current.ID, Confirmed: form.Checked(customers.ConfirmField)}
	dataset, err := p.app.Customers.Load(c.Request.Context(), request)
	if err != nil {
		return p.renderVersions(c, refuse(c, &form, err), current, form)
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
