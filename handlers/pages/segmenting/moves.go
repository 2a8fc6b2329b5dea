package segmenting

import (
	"fmt"
	"net/http"
	"strconv"

	"github.com/gin-gonic/gin"

	"seglift/handlers/pages/input"
	"seglift/handlers/pages/site"
	"seglift/internal/report/segmentreport"
	"seglift/internal/segments"
	"seglift/web"
)

type movesView struct {
	site.Frame
	Segmentation *segments.Segmentation
	Versions     []web.Option
	Moves        *segments.Moves // nil while there is one version, or after a refusal
	Report       segmentreport.Moves
}

func (p Pages) ShowMoves(c *gin.Context, segmentation *segments.Segmentation) error {
	ctx := c.Request.Context()
	history, err := p.App.Segments.History(ctx, segmentation.ID)
	if err != nil {
		return err
	}
	form := web.Form{Values: c.Request.URL.Query()}
	view := movesView{Frame: site.NewFrame(c, site.Segments, "Who moved where").With(form), Segmentation: segmentation}
	view.Versions = site.Options(history, versionOption)
	if len(history) < 2 {
		return p.Render(c, http.StatusOK, "segmentation-moves", view)
	}
	var from, to int
	err = input.Bindings{input.Bind("from", &from, input.Whole[int]()), input.Bind("to", &to, input.Whole[int]())}.Read(form)
	if err == nil {
		view.Moves, err = p.App.Segments.Moves(ctx, segmentation.ID, from, to)
	}
	if err != nil {
		status := site.Refuse(c, &view.Form, err)
		return p.Render(c, status, "segmentation-moves", view)
	}
	m := view.Moves
	form.Values.Set("from", strconv.Itoa(m.From.Version))
	form.Values.Set("to", strconv.Itoa(m.To.Version))
	view.Report = segmentreport.Moves{Segments: m.Segments, Counts: m.Counts, Newcomers: m.Newcomers, Leavers: m.Leavers, Drift: m.Drift}
	return p.Render(c, http.StatusOK, "segmentation-moves", view)
}

func versionOption(r segments.Refresh) web.Option {
	label := fmt.Sprintf("Version %d, as of %s", r.Version, web.AsOf(r.AsOf))
	if r.TakenBackAt != nil {
		label += " (taken back)"
	}
	return web.Option{Value: strconv.Itoa(r.Version), Label: label}
}

func (p Pages) FollowList(c *gin.Context) error {
	follow := site.Posted(c).Checked("follow")
	segmentation, err := p.App.Segments.Follow(c.Request.Context(), c.Param("id"), follow)
	if err != nil {
		return err
	}
	if follow {
		return site.Redirect(c, "/segments/"+segmentation.ID, "These segments follow the list again.")
	}
	return site.Redirect(c, "/segments/"+segmentation.ID, "These segments no longer follow the list.")
}
