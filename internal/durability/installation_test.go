package durability

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"seglift/analysis"
	"seglift/analysis/event"
	"seglift/cluster"
	"seglift/design"
	"seglift/internal/app"
	"seglift/internal/app/apptest"
	"seglift/internal/audit"
	"seglift/internal/auth"
	"seglift/internal/customers"
	"seglift/internal/drafts"
	"seglift/internal/experiments"
	"seglift/internal/imports"
	"seglift/internal/people"
	"seglift/internal/results"
	"seglift/internal/rollouts"
	"seglift/storage"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// must unwraps a result, as in must(s.Datasets(ctx))(t).
func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func day(n int) time.Time { return time.Date(2026, 3, n, 9, 0, 0, 0, time.UTC) }

// today is when an installation is looked at: its first test has ended, and its second is half over.
var today = day(24)

func open(t *testing.T, location string) *apptest.Service {
	clock := &apptest.Clock{}
	clock.Set(today)
	return apptest.Open(t, location, clock)
}

func plan(t testing.TB, name string, sendAt time.Time, window string, segments ...string) *design.Plan {
	var text strings.Builder
	fmt.Fprintf(&text, "name: %s\nsend_at: %s\nwindow: %s\nmargin: 40\nextra_cost: 0.3\nsegments:\n",
		name, sendAt.Format(time.RFC3339), window)
	for _, segment := range segments {
		fmt.Fprintf(&text, "  - {name: %s, baseline: 0.2, expected_lift: 0.3}\n", segment)
	}
	return must(design.Decode([]byte(text.String())))(t)
}

func register(t testing.TB, s *apptest.Service, segmentationID string, plan *design.Plan) string {
	draft := must(s.Drafts.Save(t.Context(), "", drafts.Draft{SegmentationID: segmentationID, Plan: plan}))(t)
	return must(s.Drafts.Register(t.Context(), draft.ID))(t).ID
}

// assignments returns customer_id, segment and arm of each customer.
func assignments(t testing.TB, s *apptest.Service, runID string) [][]string {
	var text bytes.Buffer
	check(t, must(s.Delivery.ExportAssignments(t.Context(), runID))(t).Write(&text))
	rows := must(csv.NewReader(&text).ReadAll())(t)[1:]
	for i := range rows {
		rows[i] = rows[i][:3]
	}
	return rows
}

func purchase(customer string, at time.Time) event.Event {
	return event.Event{Customer: customer, Name: "purchase", Time: event.Time{Micros: at.UnixMicro()}, Value: 25,
		EventID: "order-of-" + customer + at.Format("-0102")}
}

// install makes an installation with experiments at every stage, and returns its API key.
// The customer c7 has bought, c8 is suppressed and c620 is a roll-out's newcomer.
func install(t *testing.T, s *apptest.Service) (key string) {
	ctx := t.Context()
	s.Clock.Set(day(1))
	segments := s.FrozenSegments(t, 600)
	s.Segment(t, segments.DatasetID, cluster.Config{Method: "ward", K: 3})
	log := "order_id,customer_id,order_date,total\n1,c7,2026-01-05,20\n2,c9,2026-02-01,35\n3,c7,2026-02-11,-5\n"
	must(s.Customers.Upload(ctx, customers.DatasetUpload{File: apptest.CSV(log)}))(t)
	must(s.People.Suppress(ctx, people.Naming{Typed: []string{"c8"}}))(t)
	check(t, s.SaveEventMapping(ctx, event.Mapping{}))

	must(s.CancelExperiment(ctx, register(t, s, segments.ID, plan(t, "false-start", day(2), "7d", "s1", "s2")), "wrong creative"))(t)
	finished := register(t, s, segments.ID, plan(t, "spring", day(2), "7d", "s1", "s2"))
	must(s.AmendExperiment(ctx, finished, day(3).Format(time.RFC3339), "the creative was late"))(t)
	s.Clock.Set(day(11))
	var orders strings.Builder
	orders.WriteString("customer_id,timestamp,value\n")
	for i, row := range assignments(t, s, finished) {
		if row[0] == "c7" || i%5 == 0 || (row[1] == "s1" && row[2] == "tailored" && i%5 < 4) {
			orders.WriteString(row[0] + "," + day(4+i%6).Format(time.RFC3339) + ",30\n")
		}
	}
	must(s.UploadEvents(ctx, app.EventUpload{File: apptest.CSV(orders.String()), ExperimentID: finished}))(t)
	must(s.Results.Close(ctx, finished, results.Closing{ConfirmComplete: true}))(t)
	check(t, s.AddEvents(ctx, []event.Event{purchase("c4", day(5)), purchase("c9", day(5)), purchase("c7", day(6))}))
	must(s.Results.Revise(ctx, finished))(t)
	must(s.Rollouts.RollOut(ctx, finished, rollouts.Request{}))(t)
	must(s.Rollouts.PlaceCustomers(ctx, finished, s.UploadCSV(t, apptest.CustomersCSV(630)).ID))(t)

	var results strings.Builder
	results.WriteString("customer_id,segment,arm,converted\n")
	for i := range 90 {
		fmt.Fprintf(&results, "c%d,all,%s,%d\n", i, []string{"tailored", "generic"}[i%2], i%3%2)
	}
	elsewhere := plan(t, "elsewhere", day(1).AddDate(0, -2, 0), "7d", "all")
	elsewhere.Arms.Holdout = 0
	must(s.ImportExperiment(ctx, imports.Request{Plan: elsewhere, File: apptest.CSV(results.String())}))(t)

	register(t, s, segments.ID, plan(t, "easter", day(20), "7d", "s1", "s2"))
	s.Clock.Set(today)
	check(t, s.AddEvents(ctx, []event.Event{purchase("c1", day(21))}))
	must(s.Drafts.Save(ctx, "", drafts.Draft{SegmentationID: segments.ID, Plan: plan(t, "summer", day(90), "7d", "s1", "s2")}))(t)

	check(t, s.DB.SaveWarehouseSource(ctx,
		&storage.WarehouseSource{ID: "src_1", Name: "Lake", Variable: "SEGLIFT_SOURCE_LAKE", EventsQuery: "SELECT * FROM orders"}))
	accounts := auth.New(s.DB)
	must(accounts.Accept(ctx, must(accounts.SetUpLink(ctx))(t), admin, password))(t)
	return must(accounts.CreateKey(ctx, "Campaign tool", auth.AssignmentsScope))(t)
}

const admin, password = "admin@example.com", "a long passphrase for tests"

// describe reads everything in an installation, and returns the facts that no copy or later version may change.
func describe(t *testing.T, s *apptest.Service, key string) string {
	ctx, facts := t.Context(), &strings.Builder{}
	accounts := auth.New(s.DB)
	must(accounts.SignIn(ctx, admin, password, "127.0.0.1"))(t)
	fmt.Fprintln(facts, "key of scope", must(accounts.KeyHolder(ctx, key))(t).Scope)
	for _, dataset := range must(s.Customers.Datasets(ctx))(t) {
		fmt.Fprintln(facts, "dataset", dataset.ID, dataset.Customers, dataset.Orders, must(s.Customers.Dataset(ctx, dataset.ID))(t).Preview[0])
	}
	for _, listed := range must(s.Segments.List(ctx, ""))(t) {
		result := must(s.Segments.Get(ctx, listed.ID))(t).Result
		members, scored := must(s.Segments.Members(ctx, listed.ID))(t), must(s.Segments.Score(ctx, listed.ID, listed.DatasetID, false))(t)
		fmt.Fprintln(facts, "segmentation", listed.ID, result.Method, result.Names(), listed.Digest, "labels", digest(members.Labels),
			"scored", digest(scored.Labels))
	}
	for _, e := range must(s.Experiments.List(ctx))(t) {
		describeExperiment(t, facts, s, e)
	}
	fmt.Fprintln(facts, "events", must(s.Events.Summary(ctx))(t).Events, "suppressed", must(s.People.Count(ctx))(t).Customers)
	fmt.Fprintln(facts, "source", must(s.Events.Source(ctx, "src_1"))(t).EventsQuery)
	return facts.String()
}

func describeExperiment(t *testing.T, facts io.Writer, s *apptest.Service, e *experiments.Experiment) {
	fmt.Fprintln(facts, "experiment", e.ID, e.Name, e.State, e.Fingerprint, e.Seed, len(e.Amendments), "amendments")
	if e.State == experiments.Drafted {
		return
	}
	if !e.Imported {
		fmt.Fprintln(facts, "  assignments", digest(assignments(t, s, e.ID)))
	}
	if e.Rollout != nil {
		fmt.Fprintln(facts, "  roll-out", digest(assignments(t, s, experiments.RolloutID(e.ID))))
	}
	for _, revision := range e.Revisions {
		fmt.Fprintln(facts, "  revision", revision.Number, findings(must(s.Results.Readout(t.Context(), e.ID, revision.Number))(t)))
	}
	if e.State == experiments.Closed {
		fmt.Fprintln(facts, "  late events", must(s.Results.Changes(t.Context(), e.ID))(t).Any())
	}
	if report := verify(t, s, e); !report.Intact {
		t.Errorf("the bundle of %s: %+v", e.Name, report)
	}
}

func findings(readout *analysis.Readout) string {
	var text strings.Builder
	text.WriteString(string(readout.Status))
	for _, segment := range readout.Segments {
		tailored, generic := segment.Arms[design.Tailored], segment.Arms[design.Generic]
		fmt.Fprintf(&text, "; %s %d/%d against %d/%d, %s", segment.Name, *tailored.Converted, tailored.Assigned, *generic.Converted,
			generic.Assigned, segment.Verdict)
	}
	return text.String()
}

func verify(t *testing.T, s *apptest.Service, e *experiments.Experiment) *audit.Report {
	var bundle bytes.Buffer
	check(t, s.Results.WriteBundle(t.Context(), &bundle, e.ID, 0))
	files := must(zip.NewReader(bytes.NewReader(bundle.Bytes()), int64(bundle.Len())))(t)
	return must(audit.Verify(t.Context(), files, e.Fingerprint))(t)
}

func digest[T any](values []T) string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, values)))
}

func experimentNamed(t *testing.T, s *apptest.Service, name string) *experiments.Experiment {
	all := must(s.Experiments.List(t.Context()))(t)
	return all[slices.IndexFunc(all, func(e *experiments.Experiment) bool { return e.Name == name })]
}

func totalConverted(readout *analysis.Readout) (converted int) {
	for _, segment := range readout.Segments {
		for _, arm := range segment.Arms {
			converted += *arm.Converted
		}
	}
	return converted
}
