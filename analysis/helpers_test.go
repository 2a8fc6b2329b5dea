package analysis_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"seglift/analysis"
	"seglift/analysis/datafile"
	"seglift/analysis/estimate"
	"seglift/analysis/event"
	"seglift/analysis/outcome"
	"seglift/analysis/reason"
	"seglift/design"
	"seglift/internal/report/wording"
	"seglift/table/tablefile"
)

var (
	send     = time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)
	longPast = analysis.Conditions{Now: send.AddDate(1, 0, 0), ConfirmComplete: true}
)

// The numbers of the arms in a plan without variants.
const tailoredArm, genericArm, holdoutArm = 0, 1, 2

// planOf returns a 50/50 plan with a break-even lift of 0.0075, changed by the given functions.
func planOf(tb testing.TB, segments int, changes ...func(*design.Plan)) *design.Plan {
	tb.Helper()
	p := design.Defaults()
	p.Name, p.SendAt, p.Window, p.Margin, p.ExtraCost = "test", send, design.Span{Days: 14}, 40, 0.3
	p.Arms = design.Shares{Tailored: 1, Generic: 1}
	for i := range segments {
		p.Segments = append(p.Segments, design.Segment{Name: fmt.Sprint("s", i+1), Baseline: 0.05, ExpectedLift: 0.02})
	}
	for _, change := range changes {
		change(&p)
	}
	if err := p.Validate(); err != nil {
		tb.Fatal(err)
	}
	return &p
}

func withHoldout(p *design.Plan) { p.Arms = design.Shares{Tailored: 45, Generic: 45, Holdout: 10} }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func fileOf(tb testing.TB, text string) *tablefile.File {
	f := must(tablefile.OpenReader(strings.NewReader(text), "data.csv", tablefile.Options{}))
	tb.Cleanup(func() { f.Close() })
	return f
}

// split is one segment's conversions and customers, in the tailored arm and then the generic one.
type split [4]int

func summaryOf(p *design.Plan, segments ...split) *estimate.Summary {
	s := estimate.NewSummary(p.Protocol())
	for segment, counts := range segments {
		fill(s, segment, 0, counts)
	}
	return s
}

func fill(s *estimate.Summary, segment, wave int, counts split) {
	tailored, generic := s.Cell(segment, wave, tailoredArm), s.Cell(segment, wave, genericArm)
	tailored.Converted, tailored.Assigned, generic.Converted, generic.Assigned = counts[0], counts[1], counts[2], counts[3]
}

func readoutOf(p *design.Plan, segments ...split) *analysis.Readout {
	return must(analysis.NewReadout(p.Protocol(), summaryOf(p, segments...), longPast))
}

func analyzeResults(t *testing.T, p *design.Plan, text string) *analysis.Readout {
	t.Helper()
	file := fileOf(t, text)
	enrolment, outcomes, err := datafile.ReadResults(t.Context(), file, p.Protocol(), datafile.Columns{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	covariates := datafile.NewCovariates(p.Protocol(), enrolment)
	if err := covariates.AddOwn(t.Context(), file, datafile.Columns{}); err != nil {
		t.Fatal(err)
	}
	outcomes.Covariates = must(covariates.Finish(outcomes.Converted))
	return must(analysis.Analyze(t.Context(), p.Protocol(), enrolment, outcomes, longPast))
}

// trial is a test whose events are written one kind at a time.
type trial struct {
	method    design.Method // zero for the latest
	plan      *design.Plan
	enrolment *outcome.Enrolment
	events    event.Batch
	rules     outcome.Rules
}

// newTrial assigns 20,000 customers of each segment by the plan's shares. Their ids are like "s1 generic 17".
func newTrial(t *testing.T, p *design.Plan) *trial {
	var text strings.Builder
	text.WriteString("customer_id,segment,arm\n")
	for _, s := range p.Protocol().Segments {
		for _, arm := range s.ArmsInUse() {
			for i := range int(math.Round(20000 * s.Fraction(arm))) {
				fmt.Fprintf(&text, "%s %s %d,%[1]s,%[2]s\n", s.Name, s.Arms[arm].Name, i)
			}
		}
	}
	return &trial{
		plan: p, enrolment: must(datafile.ReadAssignments(t.Context(), fileOf(t, text.String()), p.Protocol(), datafile.Columns{})),
	}
}

// log gives an event, an hour after the send unless it has a time, to the first n customers of a group such as "s1 generic".
func (tr *trial) log(e event.Event, group string, n int) *trial {
	if e.Time == (event.Time{}) {
		e.Time = event.At(send.Add(time.Hour))
	}
	for i := range n {
		e.Customer = fmt.Sprint(group, " ", i)
		tr.events.Append(e)
	}
	return tr
}

func (tr *trial) read(t *testing.T, c analysis.Conditions) *analysis.Readout {
	return tr.readUnder(t, tr.plan.Protocol().WithMethod(cmp.Or(tr.method, design.LatestMethod)), c)
}

func (tr *trial) readUnder(t *testing.T, p *design.Protocol, c analysis.Conditions) *analysis.Readout {
	collector := outcome.NewCollector(p, tr.enrolment, tr.rules)
	collector.Add(&tr.events)
	return must(analysis.Analyze(t.Context(), p, tr.enrolment, must(collector.Outcomes(t.Context())), c))
}

func near(t *testing.T, what string, got *float64, want, within float64) {
	t.Helper()
	if got == nil {
		t.Errorf("%s is undefined, want %v", what, want)
	} else if !(math.Abs(*got-want) <= within) {
		t.Errorf("%s = %v, want %v within %v", what, *got, want, within)
	}
}

// wantVerdicts takes the segments' verdicts and then the pooled one, apart by spaces.
func wantVerdicts(t *testing.T, r *analysis.Readout, want string) {
	t.Helper()
	var got []string
	for _, s := range r.Segments {
		got = append(got, string(s.Verdict))
	}
	if got := strings.Join(append(got, string(r.Pooled.Verdict)), " "); got != want {
		t.Errorf("verdicts are %s, want %s", got, want)
	}
}

func wantCheck(t *testing.T, r *analysis.Readout, name string, status analysis.CheckStatus, says string) {
	t.Helper()
	if check := wording.Word(r).Check(name); check.Status != status || !strings.Contains(check.Message, says) {
		t.Errorf("%s is %s: %s\nwant %s, saying %q", name, check.Status, check.Message, status, says)
	}
}

func has(warnings []reason.Reason, code string) bool {
	return slices.ContainsFunc(warnings, func(w reason.Reason) bool { return w.Code == code })
}

func fixture[T any](name string) (reference T) {
	if err := json.Unmarshal(must(os.ReadFile("testdata/"+name)), &reference); err != nil {
		panic(err)
	}
	return reference
}
