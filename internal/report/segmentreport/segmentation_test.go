package segmentreport_test

import (
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"seglift/cluster"
	"seglift/cluster/profile"
	"seglift/cluster/segmentation"
	"seglift/internal/report/segmentreport"
	"seglift/table/tablefile"
)

func fit(t testing.TB, config cluster.Config) *segmentation.Segmentation {
	t.Helper()
	file, err := tablefile.Open("../../../testdata/tables/three-blobs.csv", tablefile.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	customers, err := file.Read(t.Context(), tablefile.Want{})
	if err != nil {
		t.Fatal(err)
	}
	segmentation, err := segmentation.Fit(t.Context(), customers, config)
	if err != nil {
		t.Fatal(err)
	}
	return segmentation
}

func TestSegmentationHasItsMethodsChartsAndTheirTables(t *testing.T) {
	drawn := regexp.MustCompile(`data-chart="(\w+)"`)
	for _, c := range []struct {
		config cluster.Config
		want   []string
	}{
		{cluster.Config{K: 3}, []string{"projection", "flow", "byK"}},
		{cluster.Config{K: 3, Method: "ward"}, []string{"dendrogram"}},
		{cluster.Config{Method: "dbscan"}, []string{"kDistance"}},
		{cluster.Config{K: 3, NoChecks: true}, nil},
	} {
		var page strings.Builder
		if err := segmentreport.HTML(&page, fit(t, c.config).Result, "<b>Blobs</b>"); err != nil {
			t.Fatal(err)
		}
		markup := inlinedFiles.ReplaceAllString(page.String(), "")
		var charts []string
		for _, match := range drawn.FindAllStringSubmatch(markup, -1) {
			charts = append(charts, match[1])
		}
		for _, chart := range c.want {
			if !slices.Contains(charts, chart) {
				t.Errorf("%+v: no %s among %v", c.config, chart, charts)
			}
		}
		if tables := strings.Count(markup, "Show as a table"); tables != len(charts) {
			t.Errorf("%+v: %d charts and %d tables", c.config, len(charts), tables)
		}
		if !strings.Contains(markup, `class="heat"`) || strings.Contains(markup, "<b>Blobs") {
			t.Errorf("%+v: want the heat map, and the title as text", c.config)
		}
	}
}

func TestHeatNeverContradictsTheAveragesShown(t *testing.T) {
	logged := profile.Row{
		Column: "spend", Kind: "number", Overall: 167, Values: []*float64{new(118.0), new(401.0)}, Effects: []float64{0.3, 1},
	}
	cells := segmentreport.New(&segmentation.Result{Profile: []profile.Row{logged}}, "").Profile()[0].Cells
	if cells[0].Heat != "" || cells[1].Heat != "above-3" {
		t.Errorf("got %+v", cells)
	}
}

func BenchmarkSegmentationHTML(b *testing.B) {
	result := fit(b, cluster.Config{K: 3}).Result
	for b.Loop() {
		if err := segmentreport.HTML(io.Discard, result, "Blobs"); err != nil {
			b.Fatal(err)
		}
	}
}

func TestOneSegmentIsJudgedInAWholeSentence(t *testing.T) {
	result := *fit(t, cluster.Config{K: 3}).Result
	result.K, result.Judgement = 1, "There is one segment only, so there is no division to judge."
	const want = "There is one segment only: no division was made, so there is none to judge."
	if got := segmentreport.New(&result, "").Judgement().String(); got != want {
		t.Errorf("got %q", got)
	}
}

var inlinedFiles = regexp.MustCompile(`(?s)<(style|script)>(.*?)</(?:style|script)>`)
