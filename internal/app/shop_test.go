package app_test

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"seglift/analysis"
	"seglift/analysis/event"
	"seglift/cluster"
	"seglift/design"
	"seglift/internal/app/apptest"
	"seglift/internal/audit"
	"seglift/internal/delivery"
	"seglift/internal/drafts"
	"seglift/internal/experiments"
	"seglift/internal/people"
	"seglift/internal/results"
	"seglift/internal/segments"
)

const day = 24 * time.Hour

var (
	sendAt    = time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)
	windowEnd = sendAt.Add(14 * day)
)

func same[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// shop is a service with frozen segments, on the day before sendAt.
type shop struct {
	*apptest.Service
	t            *testing.T
	segmentation *segments.Segmentation
}

// shopCSV returns the customers c<from> to c<to-1>, alternately loyal and lapsed, four to a home.
func shopCSV(from, to int) string {
	lines := []string{"customer_id,email,segment,home"}
	for i := from; i < to; i++ {
		lines = append(lines, fmt.Sprintf("c%d,person%[1]d@example.com,%s,h%d", i, [2]string{"loyal", "lapsed"}[i%2], i/8*2+i%2))
	}
	return strings.Join(lines, "\n")
}

func newShop(t *testing.T, customers int) *shop { return shopOf(t, shopCSV(0, customers)) }

func shopOf(t *testing.T, text string) *shop {
	t.Parallel()
	s := &shop{Service: apptest.New(t), t: t}
	s.Clock.Set(sendAt.Add(-day))
	s.segmentation = s.FreezeCSV(t, text, cluster.Config{SegmentColumn: "segment"})
	return s
}

func (s *shop) replica() *shop { return &shop{s.Replica(s.t), s.t, s.segmentation} }

type planEdit func(*design.Plan)

func sentAt(at time.Time) planEdit { return func(p *design.Plan) { p.SendAt = at } }

func perArm(n int) planEdit {
	return func(p *design.Plan) { p.Segments[0].PerArm, p.Segments[1].PerArm = n, n }
}

func shopPlan(edits ...planEdit) *design.Plan {
	plan := design.Defaults()
	plan.Name, plan.SendAt, plan.Window, plan.Margin, plan.ExtraCost = "spring", sendAt, design.Span{Days: 14}, 40, 0.3
	plan.Segments = []design.Segment{{Name: "loyal", Baseline: 0.1, ExpectedLift: 0.2}, {Name: "lapsed", Baseline: 0.1, ExpectedLift: 0.2}}
	for _, edit := range edits {
		edit(&plan)
	}
	return &plan
}

func (s *shop) draft(edits ...planEdit) string {
	s.t.Helper()
	e, err := s.Drafts.Save(s.t.Context(), "", drafts.Draft{SegmentationID: s.segmentation.ID, Plan: shopPlan(edits...)})
	noError(s.t, err)
	return e.ID
}

func (s *shop) register(edits ...planEdit) *experiments.Experiment {
	s.t.Helper()
	e, err := s.Drafts.Register(s.t.Context(), s.draft(edits...))
	noError(s.t, err)
	return e
}

func (s *shop) experiment(id string) *experiments.Experiment {
	s.t.Helper()
	e, err := s.Experiments.Get(s.t.Context(), id)
	noError(s.t, err)
	return e
}

// exported is a row of assignments.csv, by header.
type exported map[string]string

func (s *shop) export(runID string) (rows []exported, version string) {
	s.t.Helper()
	export, err := s.Delivery.ExportAssignments(s.t.Context(), runID)
	noError(s.t, err)
	var text bytes.Buffer
	noError(s.t, export.Write(&text))
	lines, err := csv.NewReader(&text).ReadAll()
	noError(s.t, err)
	for _, line := range lines[1:] {
		row := exported{}
		for i, header := range lines[0] {
			row[header] = line[i]
		}
		rows = append(rows, row)
	}
	return rows, export.Version
}

func (s *shop) assignments(id string) []exported {
	s.t.Helper()
	rows, _ := s.export(id)
	return rows
}

// idsWhere returns the customers whose row has the given headers and values.
func idsWhere(rows []exported, pairs ...string) (ids []string) {
rows:
	for _, row := range rows {
		for i := 0; i < len(pairs); i += 2 {
			if row[pairs[i]] != pairs[i+1] {
				continue rows
			}
		}
		ids = append(ids, row["customer_id"])
	}
	return ids
}

func (s *shop) lookUp(id, customer string) delivery.Assignment {
	s.t.Helper()
	answer, err := s.Delivery.LookUp(s.t.Context(), id, customer)
	noError(s.t, err)
	return answer
}

func (s *shop) buy(at time.Time, customers ...string) {
	s.t.Helper()
	events := make([]event.Event, len(customers))
	for i, customer := range customers {
		events[i] = event.Event{Customer: customer, Name: "purchase", Time: event.At(at), Value: 25}
	}
	noError(s.t, s.AddEvents(s.t.Context(), events))
}

// buyUntil spreads the purchases over a fortnight that ends at a time, as a complete log has them.
func (s *shop) buyUntil(last time.Time, customers ...string) {
	s.t.Helper()
	events := make([]event.Event, len(customers))
	for i, customer := range customers {
		at := last.Add(-13 * day * time.Duration(i) / time.Duration(len(customers)))
		events[i] = event.Event{Customer: customer, Name: "purchase", Time: event.At(at), Value: 25}
	}
	noError(s.t, s.AddEvents(s.t.Context(), events))
}

// loyalWins has half of the loyal tailored customers buy, and a tenth of everyone else in an arm.
func (s *shop) loyalWins(at time.Time, rows []exported, pairs ...string) {
	s.t.Helper()
	for _, segment := range []string{"loyal", "lapsed"} {
		for _, arm := range []string{"tailored", "generic", "holdout"} {
			ids := idsWhere(rows, append([]string{"segment", segment, "arm", arm}, pairs...)...)
			if segment == "loyal" && arm == "tailored" {
				s.buyUntil(at, ids[:len(ids)/2]...)
			} else {
				s.buyUntil(at, ids[:len(ids)/10]...)
			}
		}
	}
}

// won returns a closed test in which the loyal segment won.
func (s *shop) won(edits ...planEdit) string {
	s.t.Helper()
	id := s.register(edits...).ID
	s.loyalWins(windowEnd.Add(-time.Hour), s.assignments(id))
	s.Clock.Set(windowEnd)
	same(s.t, "winners", s.close(id, results.Closing{}).Decision.Winners, []string{"loyal"})
	return id
}

func (s *shop) close(id string, closing results.Closing) *analysis.Readout {
	s.t.Helper()
	readout, err := s.Results.Close(s.t.Context(), id, closing)
	noError(s.t, err)
	return readout
}

func (s *shop) readout(id string, revision int) *analysis.Readout {
	s.t.Helper()
	readout, err := s.Results.Readout(s.t.Context(), id, revision)
	noError(s.t, err)
	return readout
}

func totals(readout *analysis.Readout) (converted int, revenue float64) {
	for _, segment := range readout.Segments {
		for _, arm := range segment.Arms {
			converted += *arm.Converted
			if arm.Revenue != nil {
				revenue += *arm.Revenue
			}
		}
	}
	return converted, revenue
}

func (s *shop) suppress(customers ...string) {
	s.t.Helper()
	_, err := s.People.Suppress(s.t.Context(), people.Naming{Typed: customers})
	noError(s.t, err)
}

// verify downloads a test's bundle, and fails unless it is intact.
func (s *shop) verify(id string, revision int) (*zip.Reader, *audit.Report) {
	s.t.Helper()
	var file bytes.Buffer
	noError(s.t, s.Results.WriteBundle(s.t.Context(), &file, id, revision))
	bundle, err := zip.NewReader(bytes.NewReader(file.Bytes()), int64(file.Len()))
	noError(s.t, err)
	report, err := audit.Verify(s.t.Context(), bundle, s.experiment(id).Fingerprint)
	noError(s.t, err)
	if !report.Intact {
		s.t.Errorf("the bundle is not intact: %+v", report.Checks)
	}
	return bundle, report
}
