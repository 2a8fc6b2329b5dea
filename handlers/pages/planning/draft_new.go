package planning

import (
	"net/http"
	"time"

	"github.com/gin-gonic/gin"

	"seglift/design"
	"seglift/handlers/pages/segmenting"
	"seglift/handlers/pages/site"
	"seglift/internal/segments"
)

type choiceView struct {
	site.Frame
	Segmentations []segments.Segmentation
	Paging        site.Paging
}

func (p Pages) ChooseSegmentation(c *gin.Context) error {
	frozen, err := segmenting.Frozen(c.Request.Context(), p.App)
	if err != nil {
		return err
	}
	shown, paging := site.PageOf(c, frozen, segmenting.SearchText)
	return p.Render(c, http.StatusOK, "draft-new", choiceView{site.NewFrame(c, site.Home, "New test"), shown, paging})
}

// CreateDraft starts from a send next week, in the marketer's own zone.
func (p Pages) CreateDraft(c *gin.Context) error {
	ctx := c.Request.Context()
	form := site.Posted(c)
	draft, err := p.App.Drafts.Defaults(ctx, form.Get("segmentation_id"))
	if err != nil {
		return err
	}
	plan := draft.Plan
	if zone, err := time.LoadLocation(form.Get("time_zone")); err == nil && zone != time.Local {
		plan.TimeZone = zone.String()
	}
	year, month, day := p.App.Now().In(plan.Location()).Date()
	plan.SendAt, plan.Window = time.Date(year, month, day+7, 9, 0, 0, 0, plan.Location()), design.Span{Days: 14}
	suggested, err := p.suggestFromOrders(ctx, draft)
	if err != nil {
		return err
	}
	experiment, err := p.App.Drafts.Save(ctx, "", draft)
	if err != nil {
		return err
	}
	return site.Redirect(c, site.ExperimentPath(experiment, "edit"), suggested)
}

func (p Pages) DeleteDraft(c *gin.Context) error {
	if err := p.App.Drafts.Delete(c.Request.Context(), c.Param("id")); err != nil {
		return err
	}
	return site.Redirect(c, "/", "The draft is deleted.")
}

func (p Pages) CopyExperiment(c *gin.Context) error {
	draft, err := p.App.Drafts.Copy(c.Request.Context(), c.Param("id"))
	if err != nil {
		return err
	}
	return site.Redirect(c, site.ExperimentPath(draft, "edit"), "This is a copy. Check its name and its send time.")
}
