package pages

import (
	"fmt"
	"net/http"
	"strconv"

	"github.com/gin-gonic/gin"

	"seglift/internal/report"
	"seglift/internal/segments"
	"seglift/web"
)

type movesView struct {
	formView
	Segmentation *segments.Segmentation
	Versions     []web.Option
	Moves        *segments.Moves // nil while there is one version, or after a refusal
	Report       report.Moves
}

func (p *Pages) showMoves(c *gin.Context, segmentation *segments.Segmentation) error {
	ctx := c.Request.Context()
	history, err := p.app.Segments.History(ctx, segmentation.ID)
	if err != nil {
		return err
	}
	form := web.Form{Values: c.Request.URL.Query()}
	view := movesView{formView: formView{newFrame(c, segmentsSection, "Who moved where"), form}, Segmentation: segmentation}
	view.Versions = options(history, versionOption)
	if len(history) < 2 {
		return p.render(c, http.StatusOK, "segmentation-moves", view)
	}
	var from, to int
	err = bindings{bind("from", &from, blankIfZero(asWhole[int]())), bind("to", &to, blankIfZero(asWhole[int]()))}.read(form)
	if err == nil {
		view.Moves, err = p.app.Segments.Moves(ctx, segmentation.ID, from, to)
	}
	if err != nil {
		status := refuse(c, &view.Form, err)
		return p.render(c, status, "segmentation-moves", view)
	}
	m := view.Moves
	form.Values.Set("from", strconv.Itoa(m.From.Version))
	form.Values.Set("to", strconv.Itoa(m.To.Version))
	view.Report = report.Moves{Segments: m.Segments, Counts: m.Counts, Newcomers: m.Newcomers, Leavers: m.Leavers, Drift: m.Drift}
	return p.render(c, http.StatusOK, "segmentation-moves", view)
}

func versionOption(r segments.Refresh) web.Option {
	label := fmt.Sprintf("Version %d, as of %s", r.Version, r.AsOf.Format("2 Jan 2006"))
	if r.TakenBackAt != nil {
		label += " (taken back)"
	}
	return web.Option{Value: strconv.Itoa(r.Version), Label: label}
}

func (p *Pages) followList(c *gin.Context) error {
	follow := posted(c).Checked("follow")
	segmentation, err := p.app.Segments.Follow(c.Request.Context(), c.Param("id"), follow)
	if err != nil {
		return err
	}
	if follow {
		return redirect(c, "/segments/"+segmentation.ID, "These segments follow the list again.")
	}
	return redirect(c, "/segments/"+segmentation.ID, "These segments no longer follow the list.")
}
