// Package segmentreport words and lays out segmentations: their profiles and charts, what was learnt, and how customers moved.
package segmentreport

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/cluster"
	"seglift/cluster/feature"
	"seglift/cluster/quality"
	"seglift/cluster/segmentation"
	"seglift/internal/report"
	"seglift/web"
)

// HTML writes a segmentation as one file that needs no other.
func HTML(w io.Writer, result *segmentation.Result, title string) error {
	return report.WriteHTML(w, "segmentation", New(result, title))
}

// Segmentation is the view of a segmentation that its page and its report share.
type Segmentation struct {
	Title  string
	Result *segmentation.Result
}

// New returns the view of a result.
func New(result *segmentation.Result, title string) Segmentation {
	return Segmentation{Title: title, Result: result}
}

var structureTones = map[quality.Structure]web.Tone{
	quality.Natural: web.Good, quality.Reproducible: web.Info, quality.Constructed: web.Warn,
}

func headline(tone web.Tone, text, ground string) report.Headline {
	return report.Headline{Status: web.Status{Tone: tone, Text: text}, Ground: ground}
}

// Judgement answers "are these segments real?" in a sentence.
func (s Segmentation) Judgement() report.Headline {
	tone, judged := structureTones[s.Result.Structure]
	if !judged {
		return headline(web.Neutral, "These segments were not judged",
			"no check was made of whether they are real groups, but they can be tested like any others")
	}
	if s.Result.K == 1 {
		return headline(web.Neutral, "There is one segment only", "no division was made, so there is none to judge")
	}
	word, ground, _ := strings.Cut(s.Result.Judgement, ": ")
	return headline(tone, word, strings.TrimSuffix(ground, "."))
}

// Explanations say why the method and the number of segments were chosen.
func (s Segmentation) Explanations() []string {
	return slices.DeleteFunc([]string{s.Result.Reason, s.Result.KReason}, func(text string) bool { return text == "" })
}

// Warnings are those that the lists of unusual customers and of columns left out do not already give.
func (s Segmentation) Warnings() []problem.Warning {
	return slices.DeleteFunc(slices.Clone(s.Result.Warnings), func(w problem.Warning) bool {
		return w.Code == "ignored_columns" || w.Code == "extreme_rows" && s.Result.Outliers != nil
	})
}

// SegmentCard is one segment at a glance.
type SegmentCard struct {
	segmentation.Segment
	Series    int
	ShareText string
	Stability *web.Status
	// Send and Profit are set for a segment that was learnt from a test.
	Send, Profit string
}

// Cards returns a card for each segment.
func (s Segmentation) Cards() []SegmentCard {
	cards := make([]SegmentCard, len(s.Result.Segments))
	for i, segment := range s.Result.Segments {
		cards[i] = SegmentCard{Segment: segment, Series: s.series(i), ShareText: human.Share(segment.Share), Stability: stability(segment)}
		if l := s.Learning(); l != nil {
			cards[i].Send = l.Action(segment.Action)
			if segment.Action != s.Result.Control {
				cards[i].Profit = report.Optional(segment.ExpectedProfit, l.Gain)
			}
		}
	}
	return cards
}

// series is -1, which is grey, for noise.
func (s Segmentation) series(segment int) int {
	if s.Result.Segments[segment].Noise {
		return -1
	}
	return report.Series(segment)
}

func stability(segment segmentation.Segment) *web.Status {
	if segment.Stability == nil {
		return nil
	}
	status := web.Status{Tone: web.Warn, Text: "Somewhat stable"}
	switch segment.Trust {
	case "stable":
		status = web.Status{Tone: web.Good, Text: "Stable"}
	case "unstable":
		status = web.Status{Tone: web.Bad, Text: "Unstable"}
	}
	status.Text += " · " + human.Share(*segment.Stability)
	return &status
}

// MethodTitle is a method's name as people read it.
func MethodTitle(name string) string {
	for _, method := range cluster.Methods() {
		if method.Name == name {
			return method.Title
		}
	}
	return human.If(name == cluster.LearntMethod, "Learnt from a test", "Taken from a column")
}

// Method lists how the segmentation was made and how it fared in each check.
func (s Segmentation) Method() []report.Figure {
	result := s.Result
	figures := []report.Figure{{Name: "Method", Value: MethodTitle(result.Method)}}
	add := func(name, value, note string) {
		figures = append(figures, report.Figure{Name: name, Value: value, Note: note})
	}
	if result.Distance != "" {
		add("Distance", result.Distance, "")
	}
	if !result.AsOf.IsZero() {
		add("Customers as of", human.Time(result.AsOf), "")
	}
	if result.BIC != nil {
		add("BIC", human.Number(*result.BIC), "(lower is better)")
	}
	checks := result.Checks
	if checks == nil {
		return figures
	}
	add("Checked on", human.Quantity(checks.Sample, "customer"), "")
	add("Separation (silhouette)", report.Optional(result.Silhouette, human.Number),
		"against "+human.Number(checks.Null.Silhouette)+" on data with no groups in it")
	add("Stability on resampling", human.Share(checks.Stability),
		"against "+human.Share(checks.Null.Stability)+" on data with no groups in it")
	if checks.SeedAgreement != nil {
		add("Agreement across seeds", human.Number(*checks.SeedAgreement), "(1 is identical)")
	}
	if weight := checks.CategoryWeight; weight != nil {
		add("Weight of categories",
			human.If(weight.Survives, "The segments survive half and double", "The segments change at half or double"),
			fmt.Sprintf("(agreement %s and %s)", human.Number(weight.Half), human.Number(weight.Double)))
	}
	return figures
}

// RoleTitles are the columns' roles as people read them.
var RoleTitles = map[feature.Role]string{
	feature.ID: "Customer id", feature.Number: "Number", feature.Ordered: "Ordered category", feature.Category: "Category",
	feature.Flag: "Yes or no", feature.Date: "Date", feature.Ignored: "Not used",
}

// Features says how each column entered the fit.
func (s Segmentation) Features() report.Table {
	if s.Result.Learning != nil { // which measures no distances
		features := report.NewTable("Column", "Role", "Blanks", "Rare levels merged")
		for _, f := range s.Result.Features {
			features.Add(f.Column, RoleTitles[f.Role], human.Count(f.Missing), human.Count(f.Merged))
		}
		return features
	}
	features := report.NewTable("Column", "Role", "Weight", "Share of the distance",
		"Spread after scaling", "Blanks filled", "Rare levels merged")
	for _, f := range s.Result.Features {
		features.Add(f.Column, RoleTitles[f.Role]+human.If(f.Log, ", log", ""), human.Number(f.Weight), human.Percent(f.Share),
			human.Number(f.Spread), human.Count(f.Missing), human.Count(f.Merged))
	}
	return features
}

// LeftOut names the columns that were not used, with the reason.
func (s Segmentation) LeftOut() []report.Figure {
	var figures []report.Figure
	for _, column := range s.Result.Ignored {
		figures = append(figures, report.Figure{Name: column.Column, Value: column.Reason})
	}
	return figures
}
