// Package segmenting has the pages that find, learn, edit, compare and freeze segments.
package segmenting

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/gin-gonic/gin"

	"seglift/handlers/pages/site"
	"seglift/internal/app"
	"seglift/internal/customers"
	"seglift/internal/report/segmentreport"
	"seglift/internal/segments"
	"seglift/web"
)

// Pages has this package's actions.
type Pages struct{ *site.Site }

type Row struct{ segments.Segmentation }

func Rows(segmentations []segments.Segmentation) []Row {
	rows := make([]Row, len(segmentations))
	for i, segmentation := range segmentations {
		rows[i] = Row{segmentation}
	}
	return rows
}

func (s Row) Ready() bool   { return s.Status == segments.StatusReady }
func (s Row) Running() bool { return s.Status == segments.StatusRunning }

func (s Row) MethodTitle() string { return segmentreport.MethodTitle(s.Method) }

func (s Row) Badge() web.Status {
	switch {
	case s.FrozenAt != nil:
		return web.Status{Tone: web.Info, Text: "Frozen", Symbol: "lock"}
	case s.Ready():
		return web.Status{Tone: web.Good, Text: "Ready"}
	case s.Running():
		return web.Status{Tone: web.Warn, Text: "Working", Symbol: "clock"}
	case s.Status == segments.StatusCancelled:
		return web.Status{Tone: web.Neutral, Text: "Cancelled", Symbol: "ban"}
	}
	return web.Status{Tone: web.Bad, Text: "Failed"}
}

// SearchText is what a search of segmentations looks in.
func SearchText(s segments.Segmentation) string { return s.Name + " " + s.DatasetName }

type segmentationsView struct {
	site.Frame
	Segmentations []Row
	Datasets      []customers.Dataset
	Paging        site.Paging
}

func (p Pages) ListSegmentations(c *gin.Context) error {
	segmentations, err := p.App.Segments.List(c.Request.Context(), "")
	if err != nil {
		return err
	}
	datasets, err := p.App.Customers.Datasets(c.Request.Context())
	if err != nil {
		return err
	}
	shown, paging := site.PageOf(c, segmentations, SearchText)
	view := segmentationsView{site.NewFrame(c, site.Segments, "Segments"), Rows(shown), datasets, paging}
	return p.Render(c, http.StatusOK, "segmentations", view)
}

type segmentationView struct {
	site.Frame
	Segmentation Row
	Report       segmentreport.Segmentation
	Datasets     []web.Option
	Latest       segments.Refresh
	// Refused names the edit whose dialog opens at once, to show its problems.
	Refused string
}

func (p Pages) ShowSegmentation(c *gin.Context, segmentation *segments.Segmentation) error {
	return p.renderSegmentation(c, http.StatusOK, segmentation, web.Form{Values: url.Values{}}, "")
}

func (p Pages) renderSegmentation(c *gin.Context, status int, segmentation *segments.Segmentation, form web.Form, refused string) error {
	view := segmentationView{
		Frame: site.NewFrame(c, site.Segments, segmentation.Name).With(form), Segmentation: Row{*segmentation}, Refused: refused,
	}
	if !view.Segmentation.Ready() {
		return p.Render(c, status, "segmentation-pending", view)
	}
	datasets, err := p.App.Customers.Datasets(c.Request.Context())
	if err != nil {
		return err
	}
	if view.Latest, err = p.App.Segments.Latest(c.Request.Context(), segmentation.ID); err != nil {
		return err
	}
	view.Datasets = site.DatasetOptions(datasets)
	view.Report = segmentreport.New(segmentation.Result, segmentation.Name)
	for i, segment := range segmentation.Result.Segments {
		if !form.Values.Has(nameField(i)) {
			form.Values.Set(nameField(i), segment.Name)
		}
	}
	return p.Render(c, status, "segmentation", view)
}

func nameField(segment int) string { return fmt.Sprintf("names[%d]", segment) }

// ShowProgress is polled while a segmentation runs, and loads its page once it has stopped.
func (p Pages) ShowProgress(c *gin.Context, segmentation *segments.Segmentation) error {
	if segmentation.Status != segments.StatusRunning {
		return site.Redirect(c, "/segments/"+segmentation.ID, "")
	}
	return p.RenderPart(c, "segmentation-pending", "progress", Row{*segmentation})
}

// Frozen are those that can be tested.
func Frozen(ctx context.Context, a *app.App) ([]segments.Segmentation, error) {
	segmentations, err := a.Segments.List(ctx, "")
	return slices.DeleteFunc(segmentations, func(s segments.Segmentation) bool { return s.FrozenAt == nil }), err
}

// OptionsPath leads to the form that made a segmentation, with its options filled in.
func (s Row) OptionsPath() string {
	if s.LearntFrom != nil {
		return "/experiments/" + s.LearntFrom.ExperimentID + "/learn?like=" + s.ID + "&dataset_id=" + s.LearntFrom.DatasetID
	}
	return "/customers/" + s.DatasetID + "/segment?like=" + s.ID
}

// CanConfirm reports whether the segments were learnt, and give anyone an offer.
func (s Row) CanConfirm() bool {
	return s.LearntFrom != nil && s.Result != nil && s.Result.Learning != nil && s.Result.OfferShare > 0
}
