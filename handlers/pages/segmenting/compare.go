package segmenting

import (
	"net/http"
	"slices"

	"github.com/gin-gonic/gin"

	"seglift/handlers/pages/site"
	"seglift/internal/report/segmentreport"
	"seglift/internal/segments"
	"seglift/web"
)

type compareView struct {
	site.Frame
	Segmentation *segments.Segmentation
	Others       []web.Option
}

// CompareSegmentations shows the choice. The comparison reads every customer, so it loads afterwards.
func (p Pages) CompareSegmentations(c *gin.Context, segmentation *segments.Segmentation) error {
	others, err := p.App.Segments.List(c.Request.Context(), "")
	if err != nil {
		return err
	}
	others = slices.DeleteFunc(others, func(s segments.Segmentation) bool {
		return s.ID == segmentation.ID || s.Status != segments.StatusReady
	})
	form := web.Form{Values: c.Request.URL.Query()}
	sibling := slices.IndexFunc(others, func(s segments.Segmentation) bool { return s.DatasetID == segmentation.DatasetID })
	if sibling >= 0 && form.Get("with") == "" {
		form.Values.Set("with", others[sibling].ID)
	}
	return p.Render(c, http.StatusOK, "segmentation-compare", compareView{
		site.NewFrame(c, site.Segments, "Compare segmentations").With(form), segmentation, site.Options(others, site.SegmentationOption),
	})
}

type comparisonView struct {
	Form web.Form
	*segmentreport.Comparison
}

func (p Pages) ShowComparison(c *gin.Context) error {
	var view comparisonView
	if comparison, err := p.App.Segments.Compare(c.Request.Context(), c.Param("id"), c.Query("with")); err != nil {
		site.Refuse(c, &view.Form, err)
	} else {
		view.Comparison = segmentreport.NewComparison(comparison)
	}
	return p.RenderPart(c, "segmentation-compare", "comparison", view)
}
