package pages

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/gin-gonic/gin"

	"seglift/design"
	"seglift/internal/segments"
)

func (p *Pages) frozenSegmentations(ctx context.Context) ([]segments.Segmentation, error) {
	segmentations, err := p.app.Segments.List(ctx, "")
	return slices.DeleteFunc(segmentations, func(s segments.Segmentation) bool { return s.FrozenAt == nil }), err
}

func (p *Pages) chooseSegmentation(c *gin.Context) error {
	frozen, err := p.frozenSegmentations(c.Request.Context())
	if err != nil {
		return err
	}
	view := segmentationsView{frame: newFrame(c, homeSection, "New test"), Segmentations: segmentationRows(frozen)}
	return p.render(c, http.StatusOK, "draft-new", view)
}

// createDraft starts from a send next week, in the marketer's own zone.
func (p *Pages) createDraft(c *gin.Context) error {
	ctx := c.Request.Context()
	form := posted(c)
	draft, err := p.app.Experiments.NewDraft(ctx, form.Get("segmentation_id"))
	if err != nil {
		return err
	}
	plan := draft.Plan
	if zone, err := time.LoadLocation(form.Get("time_zone")); err == nil && zone != time.Local {
		plan.TimeZone = zone.String()
	}
	year, month, day := p.app.Now().In(plan.Location()).Date()
	plan.SendAt, plan.Window = time.Date(year, month, day+7, 9, 0, 0, 0, plan.Location()), design.Span{Days: 14}
	suggested, err := p.suggestFromOrders(ctx, draft)
	if err != nil {
		return err
	}
	experiment, err := p.app.Experiments.SaveDraft(ctx, "", draft)
	if err != nil {
		return err
	}
	return redirect(c, experimentPath(experiment, "edit"), suggested)
}

func (p *Pages) deleteDraft(c *gin.Context) error {
	if err := p.app.Experiments.DeleteDraft(c.Request.Context(), c.Param("id")); err != nil {
		return err
	}
	return redirect(c, "/", "The draft is deleted.")
}

func (p *Pages) copyExperiment(c *gin.Context) error {
	draft, err := p.app.Experiments.Copy(c.Request.Context(), c.Param("id"))
	if err != nil {
		return err
	}
	return redirect(c, experimentPath(draft, "edit"), "This is a copy. Check its name and its send time.")
}
