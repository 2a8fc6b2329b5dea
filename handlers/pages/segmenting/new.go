package segmenting

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/gin-gonic/gin"

	"seglift/base/problem"
	"seglift/cluster"
	"seglift/cluster/feature"
	"seglift/handlers/pages/input"
	"seglift/handlers/pages/site"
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

func (f *segmentationForm) bindings() input.Bindings {
	config := &f.request.Config
	all := input.Bindings{
		input.Bind("name", &f.request.Name, input.String),
		input.Bind("k", &config.K, input.BlankIfZero(input.Whole[int]())),
		input.Bind("method", &config.Method, input.String),
		input.Bind("segment_column", &config.SegmentColumn, input.String),
		input.Bind("distance", &config.Distance, input.String),
		input.Bind("scale", &config.Scale, input.Text[feature.Scale]()),
		input.Bind("category_weight", &config.CategoryWeight, input.BlankIfNil(input.Number)),
		input.Bind("seed", &config.Seed, input.BlankIfZero(input.Whole[int64]())),
		input.Bind("restarts", &config.Restarts, input.BlankIfZero(input.Whole[int]())),
		input.Bind("height", &config.Height, input.BlankIfZero(input.Number)),
		input.Bind("eps", &config.Eps, input.BlankIfZero(input.Number)),
		input.Bind("min_samples", &config.MinSamples, input.BlankIfZero(input.Whole[int]())),
		input.Bind("plain", &config.Plain, input.Checkbox),
		input.Bind("no_checks", &config.NoChecks, input.Checkbox),
	}
	for i := range f.Features {
		row := &f.Features[i]
		all = append(all,
			input.Bind(row.Field+"use", &row.use, input.Checkbox),
			input.Bind(row.Field+"weight", &row.Weight, input.BlankIfNil(input.Number)),
			input.Bind(row.Field+"log", &row.Log, input.BlankIfNil(input.Notation[bool]{Format: strconv.FormatBool, Parse: strconv.ParseBool})))
	}
	return all
}

func (f *segmentationForm) read(form web.Form) (segments.Request, error) {
	if err := f.bindings().Read(form); err != nil {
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
		if row.use && (row.Weight != nil || row.Log != nil) {
			request.Columns = append(request.Columns, feature.Choice{Column: row.Column, Weight: row.Weight, Log: row.Log})
		}
	}
	features, err := tickedFeatures(f.Features, "tell customers apart by")
	request.Features = features
	return request, err
}

// tickedFeatures returns nil if all are ticked. The dataset's roles then decide, as they do on the command line.
func tickedFeatures(rows []featureRow, purpose string) (columns []string, err error) {
	for _, row := range rows {
		if row.use {
			columns = append(columns, row.Column)
		}
	}
	switch len(columns) {
	case len(rows):
		return nil, nil
	case 0:
		return nil, problem.Invalid.Errorf("tick at least one column to %s", purpose)
	}
	return columns, nil
}

type newSegmentationView struct {
	site.Frame
	Dataset          *customers.DatasetDetail
	Features         []featureRow
	Methods, Columns []web.Option
}

// NewSegmentation starts from the defaults, or from the options of the segmentation that ?like= names.
func (p Pages) NewSegmentation(c *gin.Context, dataset *customers.DatasetDetail) error {
	var config cluster.Config
	if like := c.Query("like"); like != "" {
		earlier, err := p.App.Segments.Get(c.Request.Context(), like)
		if err != nil {
			return err
		}
		config = earlier.Config
	}
	form := newSegmentationForm(dataset, config).bindings().Form()
	if config.SegmentColumn != "" {
		form.Values.Set("source", "column")
	}
	return p.renderNewSegmentation(c, http.StatusOK, dataset, form)
}

func (p Pages) StartSegmentation(c *gin.Context, dataset *customers.DatasetDetail) error {
	form := site.Posted(c)
	var started *segments.Segmentation
	request, err := newSegmentationForm(dataset, cluster.Config{}).read(form)
	if err == nil {
		started, err = p.App.Segments.Start(c.Request.Context(), request)
	}
	if err != nil {
		return p.renderNewSegmentation(c, site.Refuse(c, &form, err), dataset, form)
	}
	return site.Redirect(c, "/segments/"+started.ID, "")
}

func (p Pages) renderNewSegmentation(c *gin.Context, status int, dataset *customers.DatasetDetail, form web.Form) error {
	return p.Render(c, status, "segmentation-new", newSegmentationView{
		Frame:   site.NewFrame(c, site.Segments, "Find segments").With(form),
		Dataset: dataset, Features: newSegmentationForm(dataset, cluster.Config{}).Features, Columns: site.ColumnOptions(dataset),
		Methods: site.Options(cluster.Methods(), func(m cluster.MethodInfo) web.Option {
			return web.Option{Value: m.Name, Label: m.Title, Hint: m.Use}
		}),
	})
}
