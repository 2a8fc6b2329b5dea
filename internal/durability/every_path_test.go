package durability

import (
	"archive/zip"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"seglift/analysis"
	"seglift/analysis/event"
	"seglift/design"
	"seglift/handlers"
	"seglift/internal/app/apptest"
	"seglift/internal/audit"
	"seglift/internal/auth"
	"seglift/internal/experiments"
	"seglift/internal/results"
	"seglift/storage/storagetest"
)

// everyPath is an installation that the first release made, by the script in that folder.
const everyPath = "testdata/every-path"

// upgraded is that installation, opened by this version at the instant when it was left.
type upgraded struct {
	*apptest.Service
	handler http.Handler

	Left time.Time `json:"now"`
	Key  string    `json:"key"`
	// Unsubscribed have a stored unsubscribe or complaint, which the first release did not act on.
	Unsubscribed []string `json:"unsubscribed"`
	// Replies are the first release's, by path.
	Replies map[string]string `json:"replies"`
}

func openEveryPath(t *testing.T) *upgraded {
	t.Parallel()
	u, location, clock := &upgraded{}, storagetest.SQLite(t), &apptest.Clock{}
	check(t, json.Unmarshal(gunzip(t, everyPath+"/replies.json.gz"), u))
	check(t, os.WriteFile(location, gunzip(t, everyPath+"/seglift.db.gz"), 0o600))
	clock.Set(u.Left)
	u.Service = apptest.Open(t, location, clock)
	u.handler = must(handlers.New(u.DB, u.App, auth.New(u.DB), handlers.Options{}))(t)
	return u
}

func (u *upgraded) call(method, path string) *httptest.ResponseRecorder {
	request, reply := httptest.NewRequest(method, "/api/v1"+path, nil), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer "+u.Key)
	u.handler.ServeHTTP(reply, request)
	return reply
}

func TestEveryPathOfTheFirstReleaseAnswersAlike(t *testing.T) {
	u := openEveryPath(t)
	current, held := u.current(t)
	for path, before := range u.Replies {
		reply := u.call(http.MethodGet, path)
		heldElsewhere := held
		if slices.ContainsFunc(current, func(id string) bool { return strings.Contains(path, id) }) {
			heldElsewhere = nil
		}
		var lost []string
		switch now := reply.Body.String(); {
		case reply.Code != http.StatusOK:
			lost = []string{now}
		case strings.HasSuffix(path, ".csv"):
			rows := u.assignmentRows(t, before)
			for _, row := range rows {
				yield(row.(map[string]any), heldElsewhere, "false")
			}
			lost = lostValues("", rows, u.assignmentRows(t, now))
		case strings.Contains(path, "/assignment?"):
			answer := decode[map[string]any](t, []byte(before))
			yield(answer, heldElsewhere, false)
			lost = lostValues("", answer, decode[any](t, []byte(now)))
		case strings.HasSuffix(path, "/readout"):
			lost = lostValues("", armsOf(t, before), armsOf(t, now))
		default:
			lost = lostValues("", decode[any](t, []byte(before)), decode[any](t, []byte(now)))
		}
		if len(lost) > 0 {
			t.Errorf("%s: %s", path, strings.Join(lost[:min(len(lost), 5)], "; "))
		}
	}
}

// current returns the tests that are running or still to come, and the customers in the arms of a running segment.
func (u *upgraded) current(t *testing.T) (ids []string, held map[any]bool) {
	held = map[any]bool{}
	for path, export := range u.Replies {
		testPath, isExport := strings.CutSuffix(path, "/assignments.csv")
		if !isExport || u.Replies[testPath] == "" {
			continue
		}
		test := decode[struct {
			ID, Stage string
			Stopped   map[string]int
		}](t, []byte(u.Replies[testPath]))
		if test.Stage == "running" || test.Stage == "scheduled" {
			ids = append(ids, test.ID)
		}
		for _, row := range u.assignmentRows(t, export) {
			row := row.(map[string]any)
			if test.Stage == "running" && row["arm"] != "" && test.Stopped[row["segment"].(string)] == 0 {
				held[row["customer_id"]] = true
			}
		}
	}
	return ids, held
}

// yield changes an answer of the first release where it sent against a running test's arm, as no route does any more.
func yield(answer map[string]any, held map[any]bool, no any) {
	if reason, told := answer["reason"]; told && held[answer["customer_id"]] && reason != "suppressed" && reason != "cancelled" &&
		reason != "unknown" {
		answer["send"], answer["campaign"], answer["reason"] = no, "", "other_test"
	}
}

// assignmentRows decodes an export. Those who unsubscribed keep their place, but need not be sent anything.
func (u *upgraded) assignmentRows(t *testing.T, text string) (rows []any) {
	lines := must(csv.NewReader(strings.NewReader(text)).ReadAll())(t)
	for _, line := range lines[1:] {
		row := map[string]any{}
		for i, header := range lines[0] {
			if !slices.Contains(u.Unsubscribed, line[0]) || !slices.Contains([]string{"campaign", "send", "reason"}, header) {
				row[header] = line[i]
			}
		}
		rows = append(rows, row)
	}
	return rows
}

// armsOf returns what an open test has counted. Its checks and verdicts follow the latest method.
func armsOf(t *testing.T, readout string) (arms []any) {
	for _, segment := range decode[struct{ Segments []struct{ Arms any } }](t, []byte(readout)).Segments {
		arms = append(arms, segment.Arms)
	}
	return arms
}

// lostValues lists what an earlier reply held and a later one does not. New keys are free, and so is the advice on what to do next.
func lostValues(path string, before, now any) (lost []string) {
	switch before := before.(type) {
	case map[string]any:
		now, _ := now.(map[string]any)
		for key, value := range before {
			if path+"."+key != ".next" {
				lost = append(lost, lostValues(path+"."+key, value, now[key])...)
			}
		}
		return lost
	case []any:
		if now, _ := now.([]any); len(now) >= len(before) {
			for i := range before {
				lost = append(lost, lostValues(fmt.Sprintf("%s[%d]", path, i), before[i], now[i])...)
			}
			return lost
		}
	case float64:
		if now, ok := now.(float64); ok && math.Abs(now-before) <= 1e-9*math.Abs(before) {
			return nil
		}
	default:
		if before == now {
			return nil
		}
	}
	return []string{fmt.Sprintf("%s was %.80v, and is %.80v", path, fmt.Sprint(before), fmt.Sprint(now))}
}

func TestAnUpgradeRevisesNoClosedTest(t *testing.T) {
	u := openEveryPath(t)
	for _, e := range must(u.Experiments.List(t.Context()))(t) {
		if e.State != experiments.Closed {
			if e.State != experiments.Drafted && e.Method != design.LatestMethod {
				t.Errorf("%s is not closed, and has method %d", e.Name, e.Method)
			}
			continue
		}
		if must(u.Results.Changes(t.Context(), e.ID))(t).Any() {
			t.Errorf("%s reports late events", e.Name)
		}
		if reply := u.call(http.MethodPost, "/experiments/"+e.ID+"/revisions"); reply.Code != http.StatusConflict {
			t.Errorf("revising %s: status %d", e.Name, reply.Code)
		}
		readout := decode[analysis.Readout](t, u.call(http.MethodGet, "/experiments/"+e.ID+"/readout").Body.Bytes())
		if e.Method != design.FirstMethod || readout.Method != design.FirstMethod {
			t.Errorf("%s has method %d, and its readout %d", e.Name, e.Method, readout.Method)
		}
		if report := verify(t, u.Service, e); !report.Intact {
			t.Errorf("a new bundle of %s: %+v", e.Name, report.Checks)
		}
		for _, format := range []string{"html", "xlsx", "csv"} {
			if reply := u.call(http.MethodGet, "/experiments/"+e.ID+"/readout."+format); reply.Code != http.StatusOK {
				t.Errorf("%s as %s: status %d", e.Name, format, reply.Code)
			}
		}
	}
}

func TestEveryBundleOfTheFirstReleaseVerifies(t *testing.T) {
	t.Parallel()
	paths := must(filepath.Glob(everyPath + "/*.zip"))(t)
	if len(paths) == 0 {
		t.Fatal("there are no bundles")
	}
	for _, path := range paths {
		archive := must(zip.OpenReader(path))(t)
		report := must(audit.Verify(t.Context(), archive, ""))(t)
		if last := report.Checks[len(report.Checks)-1]; !report.Intact || last.Status != audit.Intact {
			t.Errorf("%s: %+v", path, report.Checks)
		}
		check(t, archive.Close())
	}
}

func TestALateEventRevisesByTheFirstMethod(t *testing.T) {
	u, ctx := openEveryPath(t), t.Context()
	e := experimentNamed(t, u.Service, "profit")
	must(u.Results.Changes(ctx, e.ID))(t)
	check(t, u.AddEvents(ctx, []event.Event{purchase("c100", e.WindowStart.Add(time.Hour))}))
	revised := must(u.Results.Readout(ctx, e.ID, must(u.Results.FollowEvents(ctx, e.ID))(t)))(t)
	if revised.Revision != 2 || revised.Method != design.FirstMethod || !verify(t, u.Service, e).Intact {
		t.Errorf("revision %d has method %d, or does not verify", revised.Revision, revised.Method)
	}
}

// The first release could leave a closed test behind its log: for an hour after late events, and for good after 30 days.
func TestWhatChangedBeforeAnUpgradeWaitsForARequest(t *testing.T) {
	u, ctx := openEveryPath(t), t.Context()
	e := experimentNamed(t, u.Service, "profit")
	u.Close() // its jobs would revise the test
	late := purchase("c100", e.WindowStart.Add(time.Hour))
	late.Load = u.Left.UnixNano()
	check(t, u.Events.Log.Append(ctx, []event.Event{late}))
	must(storagetest.SQL(t, u.Location).Exec("DELETE FROM counted_inputs"))(t)

	replica := u.Replica(t)
	if changes := must(replica.Results.Changes(ctx, e.ID))(t); changes != (results.Changes{Added: 1, OnRequest: true}) {
		t.Errorf("changes are %+v", changes)
	}
	if revision := must(replica.Results.FollowEvents(ctx, e.ID))(t); revision != 0 {
		t.Errorf("revision %d was stored unasked", revision)
	}
}
