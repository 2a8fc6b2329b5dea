package overview

import (
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gin-gonic/gin"

	"seglift/analysis/programme"
	"seglift/base/human"
	"seglift/base/problem"
	"seglift/handlers/api"
	"seglift/handlers/pages/input"
	"seglift/handlers/pages/site"
	"seglift/internal/holdout"
	"seglift/internal/impact"
	"seglift/internal/report"
	"seglift/web"
)

type impactView struct {
	site.Frame
	// Holdout is the form for the share. The frame's has the report's inputs.
	Holdout web.Form
	Periods []holdout.Period
	// Scope is nil if there is nothing to measure.
	Scope    *impact.Scope
	Findings []report.Finding
	Paging   site.Paging
}

// Current is the period of the holdout that lasts, if one does.
func (v impactView) Current() *holdout.Period {
	if len(v.Periods) == 0 || v.Periods[len(v.Periods)-1].To != nil {
		return nil
	}
	return &v.Periods[len(v.Periods)-1]
}

func (v impactView) PeriodOptions() []web.Option {
	return site.Options(v.Periods, func(p holdout.Period) web.Option {
		return web.Option{Value: strconv.Itoa(p.Number), Label: human.Percent(p.Share) + ", from " + p.From.Format("2 Jan 2006")}
	})
}

func (v impactView) FiguresPath() string {
	return site.Impact.Path + "/figures?" + v.Form.Values.Encode()
}

func (impactView) Caution() string { return report.FindingsCaution }

// sendsPrefix begins the name of the input for one slot's sends.
const sendsPrefix = "sends_"

func impactRequest(form web.Form) (impact.Request, error) {
	request := impact.Request{From: form.Get("from"), To: form.Get("to"), Sends: map[string]int{}}
	request.ConfirmComplete = form.Checked("confirm_complete")
	request.Holdout, _ = strconv.Atoi(form.Get("holdout"))
	for name := range form.Values {
		slot, isSends := strings.CutPrefix(name, sendsPrefix)
		if !isSends || form.Get(name) == "" {
			continue
		}
		times, err := strconv.Atoi(form.Get(name))
		if err != nil {
			return request, problem.Fieldf(name, "type a whole number")
		}
		request.Sends[slot] = times
	}
	err := input.Bind("margin_rate", &request.MarginRate, input.BlankIfZero(input.Percent)).Read(form)
	return request, err
}

func (p Pages) ShowImpact(c *gin.Context) error { return p.renderImpact(c, http.StatusOK, web.Form{}) }

// renderImpact counts nothing. The page asks for the figures once it is shown.
func (p Pages) renderImpact(c *gin.Context, status int, share web.Form) (err error) {
	ctx := c.Request.Context()
	view := impactView{Frame: site.NewFrame(c, site.Impact, "Impact").With(web.Form{Values: c.Request.URL.Query()}), Holdout: share}
	if view.Periods, err = p.App.Holdout.Periods(ctx); err != nil {
		return err
	}
	if len(view.Periods) == 0 {
		return p.Render(c, status, "impact", view)
	}
	request, err := impactRequest(view.Form)
	if err == nil {
		view.Scope, err = p.App.Impact.Scope(ctx, request)
	}
	if err != nil {
		return p.Render(c, site.Refuse(c, &view.Form, err), "impact", view)
	}
	shown, paging := site.PageOf(c, view.Scope.Findings(), func(f programme.Finding) string { return f.Name })
	if err := p.App.Impact.Fill(ctx, view.Scope, shown); err != nil {
		return err
	}
	view.Paging = paging
	for _, finding := range shown {
		view.Findings = append(view.Findings, report.Finding{Finding: finding})
	}
	return p.Render(c, status, "impact", view)
}

type impactFiguresView struct {
	report.Impact
	Form      web.Form
	Downloads site.Downloads
}

// Doubted reports whether the orders look incomplete, or someone has said that they are not.
func (v impactFiguresView) Doubted() bool {
	isIncomplete := func(w problem.Warning) bool { return w.Code == impact.OrdersIncomplete }
	return v.Form.Checked("confirm_complete") || slices.ContainsFunc(v.Withheld, isIncomplete)
}

func (impactFiguresView) SendsField(slot string) string { return sendsPrefix + slot }

func (p Pages) ShowImpactFigures(c *gin.Context) error {
	form := web.Form{Values: c.Request.URL.Query()}
	request, err := impactRequest(form)
	if err != nil {
		return err
	}
	measured, err := p.App.Impact.Measure(c.Request.Context(), request)
	if err != nil {
		return err
	}
	files := site.Downloads{Path: api.Prefix + site.Impact.Path, Query: "?" + impactQuery(request, measured).Encode()}
	return p.RenderPart(c, "impact", "figures", impactFiguresView{report.Impact{Impact: measured}, form, files})
}

// impactQuery asks the API for just the report that was shown, also on another day.
func impactQuery(request impact.Request, shown *programme.Impact) url.Values {
	query := url.Values{
		"from": {shown.From.Format(time.RFC3339Nano)}, "to": {shown.To.Format(time.RFC3339Nano)}, "holdout": {strconv.Itoa(shown.Holdout)},
		"confirm_complete": {strconv.FormatBool(request.ConfirmComplete)},
	}
	if request.MarginRate > 0 {
		query.Set("margin_rate", strconv.FormatFloat(request.MarginRate, 'f', -1, 64))
	}
	for slot, times := range request.Sends {
		query.Add("sends", slot+":"+strconv.Itoa(times))
	}
	return query
}

func (p Pages) SetHoldout(c *gin.Context) error {
	form := site.Posted(c)
	var share float64
	err := input.Bind("share", &share, input.Percent).Read(form)
	if err == nil {
		err = p.App.Holdout.Set(c.Request.Context(), share)
	}
	switch {
	case err != nil:
		status := site.Refuse(c, &form, err)
		return p.renderImpact(c, status, form)
	case share == 0:
		return site.Redirect(c, site.Impact.Path, "Nobody is held out now.")
	default:
		return site.Redirect(c, site.Impact.Path, human.Percent(share)+" of people now get nothing from any slot.")
	}
}
