package pages

import (
	"net/http"
	"slices"

	"github.com/gin-gonic/gin"

	"seglift/internal/report"
	"seglift/internal/segments"
	"seglift/web"
)

type compareView struct {
	formView
	Segmentation *segments.Segmentation
	Others       []web.Option
}

// compareSegmentations shows the choice. The comparison reads every customer, so it loads afterwards.
func (p *Pages) compareSegmentations(c *gin.Context, segmentation *segments.Segmentation) error {
	others, err := p.app.Segments.List(c.Request.Context(), "")
	if err != nil {
		return err
	}
	others = slices.DeleteFunc(others, func(s segments.Segmentation) bool { return s.ID == segmentation.ID || s.Status != segments.StatusReady })
	form := web.Form{Values: c.Request.URL.Query()}
	if i := slices.IndexFunc(others, func(s segments.Segmentation) bool { return s.DatasetID == segmentation.DatasetID }); i >= 0 && form.Get("with") == "" {
		form.Values.Set("with", others[i].ID)
	}
	return p.render(c, http.StatusOK, "segmentation-compare", compareView{
		formView{newFrame(c, segmentsSection, "Compare segmentations"), form}, segmentation, options(others, segmentationOption),
	})
}

func segmentationOption(s segments.Segmentation) web.Option {
	return web.Option{Value: s.ID, Label: s.Name + " (" + s.DatasetName + ")"}
}

type comparisonView struct {
	Form web.Form
	*report.Comparison
}

func (p *Pages) showComparison(c *gin.Context) error {
	var view comparisonView
	if comparison, err := p.app.Segments.Compare(c.Request.Context(), c.Param("id"), c.Query("with")); err != nil {
		refuse(c, &view.Form, err)
	} else {
		view.Comparison = report.NewComparison(comparison)
	}
	return p.renderPart(c, "segmentation-compare", "comparison", view)
}
