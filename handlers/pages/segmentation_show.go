package pages

import (
	"fmt"
	"net/http"
	"net/url"

	"github.com/gin-gonic/gin"

	"seglift/internal/customers"
	"seglift/internal/report"
	"seglift/internal/segments"
	"seglift/web"
)

type segmentationRow struct{ segments.Segmentation }

func segmentationRows(segmentations []segments.Segmentation) []segmentationRow {
	rows := make([]segmentationRow, len(segmentations))
	for i, segmentation := range segmentations {
		rows[i] = segmentationRow{segmentation}
	}
	return rows
}

func (s segmentationRow) Ready() bool   { return s.Status == segments.StatusReady }
func (s segmentationRow) Running() bool { return s.Status == segments.StatusRunning }

func (s segmentationRow) MethodTitle() string { return report.MethodTitle(s.Method) }

func (s segmentationRow) Badge() web.Status {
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

type segmentationsView struct {
	frame
	Segmentations []segmentationRow
	Datasets      []customers.Dataset
	Paging        paging
}

func (p *Pages) listSegmentations(c *gin.Context) error {
	segmentations, err := p.app.Segments.List(c.Request.Context(), "")
	if err != nil {
		return err
	}
	datasets, err := p.app.Customers.Datasets(c.Request.Context())
	if err != nil {
		return err
	}
	shown, paging := pageOf(c, segmentations, func(s segments.Segmentation) string { return s.Name + " " + s.DatasetName })
	view := segmentationsView{newFrame(c, segmentsSection, "Segments"), segmentationRows(shown), datasets, paging}
	return p.render(c, http.StatusOK, "segmentations", view)
}

type segmentationView struct {
	formView
	Segmentation segmentationRow
	Report       report.Segmentation
	Datasets     []web.Option
	Latest       segments.Refresh
	// Refused names the edit whose dialog opens at once, to show its problems.
	Refused string
}

func (p *Pages) showSegmentation(c *gin.Context, segmentation *segments.Segmentation) error {
	return p.renderSegmentation(c, http.StatusOK, segmentation, web.Form{Values: url.Values{}}, "")
}

func (p *Pages) renderSegmentation(c *gin.Context, status int, segmentation *segments.Segmentation, form web.Form, refused string) error {
	view := segmentationView{
		formView: formView{newFrame(c, segmentsSection, segmentation.Name), form}, Segmentation: segmentationRow{*segmentation}, Refused: refused,
	}
	if !view.Segmentation.Ready() {
		return p.render(c, status, "segmentation-pending", view)
	}
	datasets, err := p.app.Customers.Datasets(c.Request.Context())
	if err != nil {
		return err
	}
	if view.Latest, err = p.app.Segments.Latest(c.Request.Context(), segmentation.ID); err != nil {
		return err
	}
	view.Datasets = datasetOptions(datasets)
	view.Report = report.NewSegmentation(segmentation.Result, segmentation.Name)
	for i, segment := range segmentation.Result.Segments {
		if !form.Values.Has(nameField(i)) {
			form.Values.Set(nameField(i), segment.Name)
		}
	}
	return p.render(c, status, "segmentation", view)
}

func nameField(segment int) string { return fmt.Sprintf("names[%d]", segment) }

func datasetOptions(datasets []customers.Dataset) []web.Option {
	return options(datasets, func(d customers.Dataset) web.Option {
		return web.Option{Value: d.ID, Label: d.Name + ", as of " + d.AsOf.Format("2 Jan 2006")}
	})
}

// showProgress is polled while a segmentation runs, and loads its page once it has stopped.
func (p *Pages) showProgress(c *gin.Context, segmentation *segments.Segmentation) error {
	if segmentation.Status != segments.StatusRunning {
		return redirect(c, "/segments/"+segmentation.ID, "")
	}
	return p.renderPart(c, "segmentation-pending", "progress", segmentationRow{*segmentation})
}
