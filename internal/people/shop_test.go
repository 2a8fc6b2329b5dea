package people_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"seglift/analysis/event"
	"seglift/base/problem"
	"seglift/cluster"
	"seglift/design"
	"seglift/internal/app"
	"seglift/internal/app/apptest"
	"seglift/internal/delivery"
	"seglift/internal/drafts"
	"seglift/internal/people"
	"seglift/internal/sendlist"
	"seglift/internal/tracking"
	"seglift/randomize"
	"seglift/table/tablefile"
)

const day = 24 * time.Hour

var sendAt = time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)

func same[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func noError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantRefusal(t testing.TB, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if problem.KindOf(err) == problem.Internal || !strings.Contains(err.Error(), word) {
			t.Errorf("got %v, want a refusal that says %q", err, word)
		}
	}
}

// shopSize is how many customers a test's files have.
const shopSize = 120

// file returns shopSize lines under a header. A line has its row for each #.
func file(header, line string, replaced ...string) string {
	lines := []string{header}
	for row := range shopSize {
		if row < len(replaced) && replaced[row] != "" {
			lines = append(lines, replaced[row])
		} else {
			lines = append(lines, strings.ReplaceAll(line, "#", fmt.Sprint(row)))
		}
	}
	return strings.Join(lines, "\n")
}

// plainShop has the customers c0 and on, at p0@example.com and on.
func plainShop(replaced ...string) string {
	return file("customer_id,email,tier", "c#,p#@example.com,all", replaced...)
}

// shop is a service a week before sendAt.
type shop struct {
	*apptest.Service
	t     testing.TB
	sends int
}

func newShop(t *testing.T) *shop {
	t.Parallel()
	return openShop(t)
}

func openShop(t testing.TB) *shop {
	s := &shop{Service: apptest.New(t), t: t}
	s.Clock.Set(sendAt.Add(-7 * day))
	return s
}

func (s *shop) upload(text string) string {
	s.t.Helper()
	return s.UploadCSV(s.t, text).ID
}

// freeze returns a dataset's customers as one segment.
func (s *shop) freeze(datasetID string) string {
	s.t.Helper()
	frozen, err := s.Segments.Freeze(s.t.Context(), s.Segment(s.t, datasetID, cluster.Config{SegmentColumn: "tier"}).ID, time.Time{})
	noError(s.t, err)
	return frozen.ID
}

func shopPlan(at time.Time) *design.Plan {
	plan := design.Defaults()
	plan.Name, plan.SendAt, plan.Window, plan.Margin = "spring", at, design.Span{Days: 14}, 40
	plan.Segments = []design.Segment{{Name: "all", Baseline: 0.1, ExpectedLift: 0.2}}
	return &plan
}

func (s *shop) registerAt(segmentationID string, at time.Time) string {
	s.t.Helper()
	draft, err := s.Drafts.Save(s.t.Context(), "", drafts.Draft{SegmentationID: segmentationID, Plan: shopPlan(at)})
	noError(s.t, err)
	_, err = s.Drafts.Register(s.t.Context(), draft.ID)
	noError(s.t, err)
	return draft.ID
}

// register registers a test that overlaps no earlier one.
func (s *shop) register(segmentationID string) string {
	s.t.Helper()
	s.sends++
	return s.registerAt(segmentationID, sendAt.Add(time.Duration(s.sends-1)*30*day))
}

// test registers a test on a new file.
func (s *shop) test(text string) string {
	s.t.Helper()
	return s.register(s.freeze(s.upload(text)))
}

func (s *shop) lookUp(runID, customer string) delivery.Assignment {
	s.t.Helper()
	answer, err := s.Delivery.LookUp(s.t.Context(), runID, customer)
	noError(s.t, err)
	return answer
}

// withReason returns the customers whose row of assignments.csv has a reason, after checking it against their lookups.
func (s *shop) withReason(runID string, reason randomize.Reason) (ids []string) {
	s.t.Helper()
	export, err := s.Delivery.ExportAssignments(s.t.Context(), runID)
	noError(s.t, err)
	var text bytes.Buffer
	noError(s.t, export.Write(&text))
	for _, line := range strings.Fields(text.String())[1:] {
		cells := strings.Split(line, ",")
		same(s.t, "the lookup of "+cells[0], string(s.lookUp(runID, cells[0]).Reason), cells[5])
		if cells[5] == string(reason) {
			ids = append(ids, cells[0])
		}
	}
	return ids
}

func (s *shop) wantSuppressed(runID string, want ...string) {
	s.t.Helper()
	same(s.t, "suppressed", s.withReason(runID, randomize.Suppressed), want)
}

// listed returns every cell of a run's send lists.
func (s *shop) listed(runID string, options delivery.SendListOptions) []string {
	s.t.Helper()
	lists, err := s.Delivery.SendLists(s.t.Context(), runID, options)
	noError(s.t, err)
	var text bytes.Buffer
	for _, list := range lists.Lists {
		noError(s.t, list.Write(&text))
	}
	return strings.FieldsFunc(text.String(), func(r rune) bool { return r == ',' || r == '\n' })
}

func (s *shop) wantInNoList(runID string, keys ...string) {
	s.t.Helper()
	for _, format := range sendlist.Formats {
		cells := s.listed(runID, delivery.SendListOptions{Format: format})
		if i := slices.IndexFunc(keys, func(key string) bool { return slices.Contains(cells, key) }); i >= 0 || len(cells) == 0 {
			s.t.Errorf("the %s lists have %d cells, and of %q have number %d", format, len(cells), keys, i)
		}
	}
}

func (s *shop) suppress(typed ...string) *people.Change {
	s.t.Helper()
	change, err := s.People.Suppress(s.t.Context(), people.Naming{Typed: typed})
	noError(s.t, err)
	return change
}

func (s *shop) remove(typed ...string) *people.Change {
	s.t.Helper()
	change, err := s.People.Unsuppress(s.t.Context(), people.Naming{Typed: typed})
	noError(s.t, err)
	return change
}

func (s *shop) naming(text string) people.Naming {
	s.t.Helper()
	contacts, err := s.People.ReadList(s.t.Context(), apptest.CSV(text), tablefile.Options{}, "")
	noError(s.t, err)
	return people.Naming{File: contacts}
}

func (s *shop) suppressFile(text string) *people.Change {
	s.t.Helper()
	change, err := s.People.Suppress(s.t.Context(), s.naming(text))
	noError(s.t, err)
	return change
}

func (s *shop) send(name string, at time.Time, customers ...string) {
	s.t.Helper()
	var events []event.Event
	for _, customer := range customers {
		events = append(events, event.Event{Customer: customer, Name: name, Time: event.At(at), Value: event.NoValue()})
	}
	noError(s.t, s.AddEvents(s.t.Context(), events))
}

func (s *shop) uploadEvents(name string, customers ...string) string {
	s.t.Helper()
	var text strings.Builder
	text.WriteString("customer_id,event,timestamp")
	for _, customer := range customers {
		text.WriteString("\n" + customer + "," + name + "," + s.Now().Format(time.RFC3339))
	}
	load, err := s.UploadEvents(s.t.Context(), app.EventUpload{File: apptest.CSV(text.String())})
	noError(s.t, err)
	return load.ID
}

func (s *shop) segmentCall(call tracking.Call, body string) {
	s.t.Helper()
	_, err := s.Events.AddSegmentCall(s.t.Context(), strings.NewReader(body), call)
	noError(s.t, err)
}

func (s *shop) identify(id, address string) {
	s.t.Helper()
	s.segmentCall(tracking.IdentifyCall, fmt.Sprintf(`{"userId": %q, "traits": {"email": %q}}`, id, address))
}

func (s *shop) forget(typed ...string) *app.Erasure {
	s.t.Helper()
	erasure, err := s.Forget(s.t.Context(), typed)
	noError(s.t, err)
	return erasure
}

// remaining returns the ids, or row numbers, that a small dataset still has.
func (s *shop) remaining(datasetID string) (ids []string) {
	s.t.Helper()
	customers, err := s.Customers.Table(s.t.Context(), datasetID)
	noError(s.t, err)
	for row := range customers.Len() {
		if id := customers.IDs.At(row); id != "" {
			ids = append(ids, id)
		}
	}
	return ids
}
