package report_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/csv"
	"fmt"
	"html"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"seglift/analysis"
	"seglift/analysis/estimate"
	"seglift/analysis/reason"
	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design"
	"seglift/internal/report"
	"seglift/internal/report/terminal"
)

// A trial has 10,000 customers in each arm of each segment, unless told otherwise.
type trial struct {
	names             []string
	tailored, generic []int
	terms             string // more lines of the plan
	waiting           bool
	unsubscribed      int // in the first segment's tailored arm
	lost              int // customers missing from the first segment's generic arm
}

var worked = trial{
	names: []string{"s1", "s2", "s3", "Loyal regulars"}, tailored: []int{305, 514, 846, 616}, generic: []int{322, 502, 806, 395},
}

func (tr trial) readout(t testing.TB) *analysis.Readout {
	t.Helper()
	text := []byte("name: spring\nsend_at: 2026-03-02T09:00:00Z\nwindow: 14d\nmargin: " +
		"40\nextra_cost: 0.30\narms: {tailored: 1, generic: 1}\n" + tr.terms + "\nsegments:\n")
	for _, name := range tr.names {
		text = fmt.Appendf(text, "  - {name: %q, baseline: 0.04, expected_lift: 0.02}\n", name)
	}
	plan, err := design.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	summary := estimate.NewSummary(plan.Protocol())
	for i := range tr.names {
		for arm, converted := range []int{tr.tailored[i], tr.generic[i]} {
			cell := summary.Cell(i, 0, arm)
			cell.Assigned, cell.Converted = 10000, converted
		}
	}
	summary.Cell(0, 0, 1).Assigned -= tr.lost
	summary.Cell(0, 0, 0).Guardrails[0] = tr.unsubscribed
	now := plan.SendAt.AddDate(0, 0, 20)
	if tr.waiting {
		now = plan.SendAt.Add(72 * time.Hour)
	}
	readout, err := analysis.NewReadout(plan.Protocol(), summary, analysis.Conditions{Now: now, ConfirmComplete: true})
	if err != nil {
		t.Fatal(err)
	}
	return readout
}

func written(t testing.TB, write func(io.Writer, *analysis.Readout) error, readout *analysis.Readout) string {
	t.Helper()
	var out bytes.Buffer
	if err := write(&out, readout); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func openWorkbook(t *testing.T, readout *analysis.Readout) *excelize.File {
	t.Helper()
	book, err := excelize.OpenReader(strings.NewReader(written(t, report.ReadoutExcel, readout)), excelize.Options{RawCellValue: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { book.Close() })
	return book
}

var inlinedFiles = regexp.MustCompile(`(?s)<(style|script)>(.*?)</(?:style|script)>`)

// everyFormat returns what a reader could find in each report.
func everyFormat(t *testing.T, readout *analysis.Readout) map[string]string {
	t.Helper()
	book, cells := openWorkbook(t, readout), ""
	for _, sheet := range book.GetSheetList() {
		rows, _ := book.GetRows(sheet)
		cells += fmt.Sprintln(rows)
	}
	return map[string]string{
		"HTML": inlinedFiles.ReplaceAllString(written(t, report.ReadoutHTML, readout), ""), "Excel": cells,
		"CSV": written(t, report.ReadoutCSV, readout), "terminal": written(t, terminal.Readout, readout),
	}
}

func TestHeadline(t *testing.T) {
	one := func(tailored, generic int) trial {
		return trial{names: []string{"s1"}, tailored: []int{tailored}, generic: []int{generic}}
	}
	waiting, invalid := worked, worked
	waiting.waiting, waiting.terms = true, "time_zone: Europe/Paris"
	invalid.lost = 2000
	harmful := one(616, 395)
	harmful.unsubscribed = 200
	for _, c := range []struct {
		trial trial
		want  string
	}{
		{worked, "Roll out tailoring to Loyal regulars: $5,500 to $17,900 more per send than the generic campaign, " +
			"across 20,000 customers at a $40 margin."},
		{
			one(305, 322),
			"Keep the generic campaign: tailoring to everyone would make $3,500 to $11,200 less per send than the generic campaign, across 20,000 customers at a $40 margin.",
		},
		{
			one(846, 806),
			"Keep the generic campaign for now: tailoring is not shown to pay; tailoring to everyone would make between $8,900 less and $3,300 more per send than the generic campaign, across 20,000 customers at a $40 margin.",
		},
		{trial{names: []string{"s1", "s2"}, tailored: []int{535, 535}, generic: []int{400, 400}},
			"Keep the generic campaign for now: no one segment is shown to pay, although tailoring to " +
				"everyone would make $3,000 to $16,200 more per send than the generic campaign, across 40,000 customers at a $40 margin."},
		{one(0, 0), "Keep the generic campaign for now: tailoring is not shown to pay; " +
			"nobody converted in any arm, which more likely means missing orders than a campaign that does not pay."},
		{harmful, "Do not roll out: tailoring made “unsubscribe” worse than the plan allows."},
		{waiting, "No result yet: the campaigns are compared when the window ends, on 16 Mar 2026, 10:00 CET."},
		{invalid, "This test is invalid: it failed the check of group sizes, so do not act on the figures marked invalid."},
	} {
		if got := report.NewReadout(c.trial.readout(t)).Headline().String(); got != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}

func TestHeadlineQuotesNoRangeThatTheVerdictDistrusts(t *testing.T) {
	diluted := trial{names: []string{"s1"}, tailored: []int{305}, generic: []int{322}}.readout(t)
	diluted.Segments[0].Verdict, diluted.Pooled.Verdict, diluted.Pooled.Reason = design.Inconclusive, design.Inconclusive, "Many "+
		"were sent nothing."
	if got := report.NewReadout(diluted).Headline().Ground; !strings.HasSuffix(got, "; many were sent nothing") {
		t.Errorf("the ground is %q", got)
	}
}

func TestCheckThatWarnsStandsByTheHeadline(t *testing.T) {
	readout := worked.readout(t)
	readout.Checks[0].Status, readout.Checks[0].Message = analysis.Warn, "Some of the holdout were contacted."
	if cautions := report.NewReadout(readout).Cautions(); !slices.Contains(cautions, readout.Checks[0].Message) {
		t.Errorf("the cautions are %q", cautions)
	}
}

func TestPooledWinCarriesItsNotes(t *testing.T) {
	readout := trial{names: []string{"s1", "s2"}, tailored: []int{535, 535}, generic: []int{400, 400}}.readout(t)
	if cautions := strings.Join(report.NewReadout(readout).Cautions(), " "); !strings.Contains(cautions, "unsubscribe") {
		t.Errorf("the unchecked guardrail is not among %q", cautions)
	}
}

func TestSettlingSampleIsSetAgainstTheSegment(t *testing.T) {
	readout := worked.readout(t)
	want := human.Count(2**readout.Segments[2].PerArmToSettle) + " customers, and there are only 20,000."
	if got := report.NewReadout(readout).Results()[2].Reason; !strings.HasSuffix(got, want) {
		t.Errorf("got %q, want it to end in %q", got, want)
	}
}

func TestRemeasuredReadoutSpeaksOfItsPeriod(t *testing.T) {
	readout := worked.readout(t)
	readout.Remeasured, readout.Warnings = true, []reason.Reason{
		{Warning: problem.Warning{Code: "several_sends", Message: "The profit is understated."}},
	}
	formats := everyFormat(t, readout)
	delete(formats, "CSV")
	for format, text := range formats {
		if strings.Contains(text, "per send") || !strings.Contains(text, "Still pays") || !strings.Contains(text, "is understated") {
			t.Errorf("%s reads as the first test did", format)
		}
	}
}

func TestContrastsAreAnswered(t *testing.T) {
	readout := worked.readout(t)
	for i, row := range report.NewReadout(readout).Rows() {
		low := []float64{0.01, -0.01, -0.03, 0.01, 0.01}[i]
		row.Others = []analysis.Contrast{
			{Arm: design.Generic, Against: design.Holdout, Difference: analysis.Difference{Low: &low, High: new(low + 0.02)}},
		}
	}
	readout.Segments[3].Verdict = design.Invalid
	var got []string
	for _, row := range report.NewReadout(readout).Contrasts()[0].Table.Rows {
		got = append(got, row[1])
	}
	if want := []string{"Yes", "Unclear", "No, worse", "Invalid", "Yes"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestWaitingReadoutRevealsNothing(t *testing.T) {
	waiting := worked
	waiting.waiting = true
	for format, text := range everyFormat(t, waiting.readout(t)) {
		if !strings.Contains(text, "Loyal regulars") {
			t.Errorf("%s lacks the segments", format)
		}
		for _, secret := range []string{"616", "6.16", "2.21", "0.0221", "roll_out", ">Roll out<", "Inconclusive", "data-chart"} {
			if strings.Contains(text, secret) {
				t.Errorf("%s has %q", format, secret)
			}
		}
	}
}

func TestInvalidReadoutLooksInvalid(t *testing.T) {
	invalid := trial{names: []string{"s1"}, tailored: []int{616}, generic: []int{395}, lost: 2000}
	page := everyFormat(t, invalid.readout(t))["HTML"]
	if !strings.Contains(page, "decision bad invalid") || strings.Contains(page, "data-chart") {
		t.Error("want the invalid banner, and no plot of intervals that cannot be trusted")
	}
}

func TestForestOfACouponIsOfProfit(t *testing.T) {
	coupon := worked
	coupon.terms = "offer_cost: 10"
	if page := everyFormat(t, coupon.readout(t))["HTML"]; !strings.Contains(page, "Profit per customer, tailored minus generic") {
		t.Error("the plot is of lift, whose interval does not decide with a coupon")
	}
}

func TestUsersTextStaysText(t *testing.T) {
	hostile := trial{
		names: []string{`</script><img src=x onerror=alert(1)>`, "=HYPERLINK(1)"}, tailored: []int{616, 616}, generic: []int{395, 395},
	}
	readout := hostile.readout(t)
	formats := everyFormat(t, readout)
	if strings.Contains(formats["HTML"], "<img") {
		t.Error("a name became markup")
	}
	if !strings.Contains(formats["CSV"], ",'=HYPERLINK(1),") {
		t.Errorf("a name became a formula:\n%s", formats["CSV"])
	}
	book := openWorkbook(t, readout)
	formula, _ := book.GetCellFormula("Results", "A3")
	if value, _ := book.GetCellValue("Results", "A3"); formula != "" || value != "=HYPERLINK(1)" {
		t.Errorf("cell %q with formula %q", value, formula)
	}
}

func TestHTMLNeedsNoOtherFile(t *testing.T) {
	page := written(t, report.ReadoutHTML, worked.readout(t))
	inlined := inlinedFiles.FindAllStringSubmatch(page, -1)
	if len(inlined) != 2 {
		t.Fatalf("%d inlined files", len(inlined))
	}
	markup := html.UnescapeString(inlinedFiles.ReplaceAllString(page, ""))
	for _, file := range inlined {
		digest := sha256.Sum256([]byte(file[2]))
		if !strings.Contains(markup, file[1]+"-src 'sha256-"+base64.StdEncoding.EncodeToString(digest[:])+"'") {
			t.Errorf("the policy does not allow the %s", file[1])
		}
	}
	if link := regexp.MustCompile(`(src|href)="[^#d][^"]*"`).FindString(markup); link != "" {
		t.Errorf("it needs %s", link)
	}
}

func TestWorkbookHasNumbers(t *testing.T) {
	book := openWorkbook(t, worked.readout(t))
	kind, _ := book.GetCellType("Results", "F5")
	text, _ := book.GetCellValue("Results", "F5")
	lift, err := strconv.ParseFloat(text, 64)
	if err != nil || math.Abs(lift-0.0221) > 1e-12 || kind == excelize.CellTypeSharedString {
		t.Errorf("the lift is %q, of type %v", text, kind)
	}
	if first := book.GetSheetName(book.GetActiveSheetIndex()); first != "Decision" {
		t.Errorf("it opens at %q", first)
	}
}

func TestCSVIsTidy(t *testing.T) {
	rows, err := csv.NewReader(strings.NewReader(written(t, report.ReadoutCSV, worked.readout(t)))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, row := range rows[1:] {
		cell := func(name string) string { return row[slices.Index(rows[0], name)] }
		if cell("comparison") == "decision" {
			lift, _ := strconv.ParseFloat(cell("lift"), 64)
			got = append(got, fmt.Sprintf("%s %s %s %.4f %s %s", cell("scope"), cell("segment"),
				cell("arm_converted"), lift, cell("verdict"), cell("currency")))
		}
	}
	want := []string{
		"segment s1 305 -0.0017 keep_generic USD", "segment s2 514 0.0012 inconclusive USD", "segment s3 846 0.0040 inconclusive USD",
		"segment Loyal regulars 616 0.0221 roll_out USD", "pooled   0.0064 inconclusive USD",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func BenchmarkReadout(b *testing.B) {
	readout := worked.readout(b)
	for name, write := range map[string]func(io.Writer, *analysis.Readout) error{
		"HTML": report.ReadoutHTML, "Excel": report.ReadoutExcel, "CSV": report.ReadoutCSV,
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := write(io.Discard, readout); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
