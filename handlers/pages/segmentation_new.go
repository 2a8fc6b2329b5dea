package pages

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/gin-gonic/gin"

	"seglift/base/problem"
	"seglift/cluster"
	"seglift/cluster/feature"
	"seglift/internal/customers"
	"seglift/internal/segments"
	"seglift/web"
)

// segmentationForm is a request to segment, with a row for each column that could be a feature.
type segmentationForm struct {
	request  segments.Request
	Features []featureRow
}

type featureRow struct {
	feature.Choice
	Field string // the prefix of its inputs' names
	use   bool
}

func newSegmentationForm(dataset *customers.DatasetDetail, config cluster.Config) *segmentationForm {
	form := &segmentationForm{request: segments.Request{DatasetID: dataset.ID, Config: config}}
	for _, column := range dataset.Columns {
		if column.Role == feature.Ignored || column.Role == feature.ID || customers.IsContactRole(column.Role) {
			continue
		}
		row := featureRow{
			Choice: feature.Choice{Column: column.Name}, Field: fmt.Sprintf("features[%d].", len(form.Features)),
			use: len(config.Features) == 0 || slices.Contains(config.Features, column.Name),
		}
		if i := slices.IndexFunc(config.Columns, func(c feature.Choice) bool { return c.Column == column.Name }); i >= 0 {
			row.Weight, row.Log = config.Columns[i].Weight, config.Columns[i].Log
		}
		if column.Role == feature.Number {
			row.Role = feature.Number // only numbers can take a logarithm
		}
		form.Features = append(form.Features, row)
	}
	return form
}

func (f *segmentationForm) bindings() bindings {
	config := &f.request.Config
	all := bindings{
		bind("name", &f.request.Name, asString),
		bind("k", &config.K, blankIfZero(asWhole[int]())),
		bind("method", &config.Method, asString),
		bind("segment_column", &config.SegmentColumn, asString),
		bind("distance", &config.Distance, asString),
		bind("scale", &config.Scale, asText[feature.Scale]()),
		bind("category_weight", &config.CategoryWeight, blankIfNil(asNumber)),
		bind("seed", &config.Seed, blankIfZero(asWhole[int64]())),
		bind("restarts", &config.Restarts, blankIfZero(asWhole[int]())),
		bind("height", &config.Height, blankIfZero(asNumber)),
		bind("eps", &config.Eps, blankIfZero(asNumber)),
		bind("min_samples", &config.MinSamples, blankIfZero(asWhole[int]())),
		bind("plain", &config.Plain, asCheckbox),
		bind("no_checks", &config.NoChecks, asCheckbox),
	}
	for i := range f.Features {
		row := &f.Features[i]
		all = append(all,
			bind(row.Field+"use", &row.use, asCheckbox),
			bind(row.Field+"weight", &row.Weight, blankIfNil(asNumber)),
			bind(row.Field+"log", &row.Log, blankIfNil(notation[bool]{strconv.FormatBool, strconv.ParseBool})))
	}
	return all
}

func (f *segmentationForm) read(form web.Form) (segments.Request, error) {
	if err := f.bindings().read(form); err != nil {
		return f.request, err
	}
	request := f.request
	if form.Get("source") == "column" {
		request.Config = cluster.Config{SegmentColumn: request.SegmentColumn}
		if request.SegmentColumn == "" {
			return request, problem.Fieldf("segment_column", "choose the column that holds each customer's segment")
		}
		return request, nil
	}
	request.SegmentColumn = ""
	for _, row := range f.Features {
		if row.use {
			request.Features = append(request.Features, row.Column)
		}
		if row.use && (row.Weight != nil || row.Log != nil) {
			request.Columns = append(request.Columns, feature.Choice{Column: row.Column, Weight: row.Weight, Log: row.Log})
		}
	}
	switch len(request.Features) {
	case len(f.Features):
		request.Features = nil // the dataset's roles decide, as they do on the command line
	case 0:
		return request, problem.Invalid.Errorf("tick at least one column to tell customers apart by")
	}
	return request, nil
}

type newSegmentationView struct {
	formView
	Dataset          *customers.DatasetDetail
	Features         []featureRow
	Methods, Columns []web.Option
}

// newSegmentation starts from the defaults, or from the options of the segmentation that ?like= names.
func (p *Pages) newSegmentation(c *gin.Context, dataset *customers.DatasetDetail) error {
	var config cluster.Config
	if like := c.Query("like"); like != "" {
		earlier, err := p.app.Segments.Get(c.Request.Context(), like)
		if err != nil {
			return err
		}
		config = earlier.Config
	}
	form := newSegmentationForm(dataset, config).bindings().form()
	if config.SegmentColumn != "" {
		form.Values.Set("source", "column")
	}
	return p.renderNewSegmentation(c, http.StatusOK, dataset, form)
}

func (p *Pages) startSegmentation(c *gin.Context, dataset *customers.DatasetDetail) error {
	form := posted(c)
	var started *segments.Segmentation
	request, err := newSegmentationForm(dataset, cluster.Config{}).read(form)
	if err == nil {
		started, err = p.app.Segments.Start(c.Request.Context(), request)
	}
	if err != nil {
		return p.renderNewSegmentation(c, refuse(c, &form, err), dataset, form)
	}
	return redirect(c, "/segments/"+started.ID, "")
}

func (p *Pages) renderNewSegmentation(c *gin.Context, status int, dataset *customers.DatasetDetail, form web.Form) error {
	return p.render(c, status, "segmentation-new", newSegmentationView{
		formView: formView{newFrame(c, segmentsSection, "Find segments"), form},
		Dataset:  dataset, Features: newSegmentationForm(dataset, cluster.Config{}).Features, Columns: columnOptions(dataset),
		Methods: options(cluster.Methods(), func(m cluster.MethodInfo) web.Option { return web.Option{Value: m.Name, Label: m.Title, Hint: m.Use} }),
	})
}

func columnOptions(dataset *customers.DatasetDetail) []web.Option {
	return options(dataset.Columns, func(column customers.DatasetColumn) web.Option { return named(column.Name) })
}
