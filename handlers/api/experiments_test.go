package api_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/segmentio/analytics-go/v3"

	"seglift/cluster"
	"seglift/internal/app/apptest"
	"seglift/internal/auth"
)

var (
	sendAt    = time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)
	windowEnd = sendAt.AddDate(0, 0, 14)
)

const springPlan = `{"name": "spring", "send_at": "2026-03-02T09:00:00Z", "window": "14d", "margin": 40, "extra_cost": 0.3,
	"segments": [{"name": "s1", "baseline": 0.05, "expected_lift": 0.02}, {"name": "s2", "baseline": 0.05, "expected_lift": 0.02}]}`

// draftBody freezes 900 customers on the day before the send, and returns the body of a draft for them.
func (s script) draftBody() string {
	s.server.Clock.Set(sendAt.AddDate(0, 0, -1))
	return fmt.Sprintf(`{"segmentation_id": %q, "plan": %s}`, s.server.FrozenSegments(s, 900).ID, springPlan)
}

// registered returns the path of a registered test.
func (s script) registered() string {
	path := "/experiments/" + s.call("POST", "/experiments", s.draftBody(), 200, `"state":"draft"`)
	s.call("POST", path+"/register", "", 200, `"fingerprint"`)
	return path
}

func (s script) as(scope auth.Scope) script { return script{s.T, s.server, s.server.Key(s, scope)} }

func TestBadPlansAreRefusedWithTheirPlace(t *testing.T) {
	s := newScript(t)
	body := s.draftBody()
	for _, c := range []struct{ from, to, want string }{
		{`"baseline": 0.05`, `"baseline": 5`, `"location":"segments[0].baseline"`},
		{`"margin"`, `"marjin"`, "marjin"},
		{`"s2"`, `"s3"`, `\"s3\"`},
		{`"margin"`, `"builds_on": ["exp_none"], "margin"`, `"location":"builds_on"`},
		{"2026-03-02", "2026-02-02", `"location":"send_at"`},
	} {
		s.call("POST", "/experiments", strings.Replace(body, c.from, c.to, 1), 422, c.want)
	}
	s.call("GET", "/experiments", "", 200, `{"experiments":[]}`)

	s.call("POST", "/experiments/preview", body, 200, `"available":600`)
	s.call("POST", "/experiments/suggestions", strings.Replace(body, springPlan, `{"name": "idea"}`, 1), 200, `{"suggestions":[]}`)
	path := "/experiments/" + s.call("POST", "/experiments", strings.Replace(body, springPlan, `{"name": "idea"}, "unfinished": true`,
		1), 200, `"name":"idea"`)
	s.call("POST", path+"/register", "", 422, "send_at")
	s.call("PUT", path, body, 200, `"name":"spring"`)
	s.call("POST", path+"/register", "", 200, `"arms":{"generic":270,"holdout":60,"tailored":270}`)
	s.call("PUT", path, strings.Replace(body, "40", "-1", 1), 409, "locked")
	s.call("DELETE", path, "", 409, "locked")
	s.call("POST", path+"/amendments", `{"send_at": "2026-03-03 09:00", "reason": "late creative"}`,
		200, `"window_start":"2026-03-03T09:00:00Z"`)
	s.call("POST", path+"/cancel", `{"reason": "no budget"}`, 200, `"state":"cancelled"`)
	s.call("GET", path+"/assignment?customer_id=c1", "", 200, `"send":false,"reason":"cancelled"`)
}

func TestFromRegistrationToRollout(t *testing.T) {
	s := newScript(t)
	path := s.registered()
	id := strings.TrimPrefix(path, "/experiments/")
	tool := s.as(auth.AssignmentsScope)
	tool.call("GET", path+"/assignment?customer_id=a%2Fb%22", "", 200,
		`{"customer_id":"a/b\"","segment":"","arm":"","campaign":"","send":false,"reason":"unknown"}`)
	tool.call("GET", path+"/assignment", "", 422, "customer_id")
	s.call("POST", "/suppressions", `{"customer_ids": ["c1", 12345678901234567890]}`, 200, `"changed":2`)
	s.call("GET", "/suppressions.csv", "", 200, "customer_id\nc1\n12345678901234567890\n")
	tool.call("POST", path+"/assignments/lookup", `{"customer_ids": [12345678901234567890, "c1"]}`,
		200, `[{"customer_id":"12345678901234567890",`)
	tool.call("GET", path+"/send-lists.zip?format=klaviyo", "", 200, "PK")
	tool.call("GET", path+"/send-lists.zip?format=fax", "", 422, "mailchimp")

	orders := []string{"customer_id,timestamp,value"}
	answers, err := s.server.Delivery.LookUpMany(t.Context(), id, customerIDs(900))
	if err != nil {
		t.Fatal(err)
	}
	for i, answer := range answers {
		if answer.Arm == "tailored" && i%2 == 0 || i%10 == 0 {
			orders = append(orders, answer.CustomerID+",2026-03-05T12:00:00Z,25")
		}
	}
	mediaType, form := uploadForm(strings.Join(orders, "\n"), "experiment_id", id)
	s.as(auth.EventsScope).send("POST", "/events/files", mediaType, form, 200, `"match_rate":1`)
	s.server.Clock.Set(sendAt.AddDate(0, 0, 4))
	for _, file := range []string{"", ".json", ".csv"} {
		s.call("GET", path+"/readout"+file, "", 200, "waiting")
	}
	s.call("GET", path+"/readout.html", "", 200, "16 Mar 2026")
	s.call("POST", path+"/close", `{"confirm_complete": true}`, 409, "open until")

	s.server.Clock.Set(windowEnd)
	s.call("POST", path+"/close", "", 409, "confirm_complete")
	s.call("POST", path+"/close", `{"confirm_complete": true}`, 200, `"winners":["s1","s2"]`)
	s.call("GET", path+"/readout.csv?revision=1", "", 200, "roll_out")
	s.call("GET", path+"/readout.xlsx", "", 200, "PK")
	s.call("GET", path+"/readout.html?revision=2", "", 404, "no revision 2")
	s.call("GET", path+"/bundle.zip", "", 200, "outcomes.csv")

	s.call("POST", path+"/rollout", `{"comparison_share": 5}`, 422, "comparison_share")
	s.call("POST", path+"/rollout", "", 200, `"stage":"rolled_out"`)
	tool.call("GET", path+"/rollout/assignment?customer_id=c2", "", 200, `"send":true`)
	s.call("GET", path+"/rollout/readout?from=2026-04-01&to=2026-05-01&sends=2", "", 200, `"status":"waiting"`)
}

func customerIDs(n int) (ids []string) {
	for i := range n {
		ids = append(ids, fmt.Sprint("c", i))
	}
	return ids
}

// do sends a request with Basic credentials and one more header.
func (s script) do(request *http.Request, header, value string) (status int, reply http.Header) {
	s.Helper()
	request.SetBasicAuth("braze", s.key)
	request.Header.Set(header, value)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.Fatal(err)
	}
	defer response.Body.Close()
	return response.StatusCode, response.Header
}

func TestExportIsNotSentAgainUntilItChanges(t *testing.T) {
	s := newScript(t)
	request, _ := http.NewRequest(http.MethodGet, s.server.URL+"/api/v1"+s.registered()+"/assignments.csv", nil)
	_, header := s.do(request, "If-None-Match", "")
	unchanged, _ := s.do(request, "If-None-Match", "W/"+header.Get("ETag"))
	s.call("POST", "/suppressions", `{"customer_ids": ["c1"]}`, 200, "")
	if changed, _ := s.do(request, "If-None-Match", header.Get("ETag")); unchanged != http.StatusNotModified || changed != http.StatusOK {
		t.Errorf("got %d and then %d, want 304 and then 200", unchanged, changed)
	}
}

func TestAnEventsKeyLearnsNoIDsFromARefusal(t *testing.T) {
	s := newScript(t)
	mediaType, form := uploadForm("customer_id,timestamp\nnobody,2026-03-05",
		"experiment_id", strings.TrimPrefix(s.registered(), "/experiments/"))
	s.send("POST", "/events/files", mediaType, form, 422, `\"c0\"`)
	s.as(auth.EventsScope).send("POST", "/events/files", mediaType, form, 422,
		`"detail":"the file's ids match no customer of the test; use the same kind of id as the customer file"`)
}

func TestGzippedBodiesAreReadWithinTheLimit(t *testing.T) {
	s := newScript(t)
	for padding, want := range map[int]int{0: http.StatusOK, 17 << 20: http.StatusRequestEntityTooLarge} {
		var body bytes.Buffer
		zipped := gzip.NewWriter(&body)
		fmt.Fprint(zipped, strings.Repeat(" ", padding), `{"userId": "c1", "event": "Order Completed"}`)
		_ = zipped.Close()
		request, _ := http.NewRequest(http.MethodPost, s.server.URL+"/api/v1/track", &body)
		if status, _ := s.do(request, "Content-Encoding", "gzip"); status != want {
			t.Errorf("with %d bytes of padding: got %d, want %d", padding, status, want)
		}
	}
}

type failOnFailure struct{ *testing.T }

func (failOnFailure) Success(analytics.Message)                {}
func (t failOnFailure) Failure(_ analytics.Message, err error) { t.Error(err) }

func TestSegmentsOwnClient(t *testing.T) {
	s := newScript(t)
	path, key := s.registered(), s.server.Key(t, auth.EventsScope)
	at := windowEnd.Add(-time.Hour)
	// The second client sends everything again, as a retry or a replay would.
	for _, batchSize := range []int{250, 7} {
		client, err := analytics.NewWithConfig(key,
			analytics.Config{Endpoint: s.server.URL + "/api", BatchSize: batchSize, Callback: failOnFailure{t}})
		if err != nil {
			t.Fatal(err)
		}
		for i, customer := range customerIDs(60) {
			order := func() analytics.Properties { return analytics.NewProperties().SetOrderId(fmt.Sprint("o", i)) }
			for _, message := range []analytics.Message{
				analytics.Identify{UserId: customer},
				analytics.Track{MessageId: "buy-" + customer, UserId: customer, Event: "Order Completed", Timestamp: at,
					Properties: order().SetRevenue(30)},
				analytics.Track{MessageId: "refund-" + customer, UserId: customer, Event: "Order Refunded", Timestamp: at.Add(time.Minute),
					Properties: order().SetTotal(10)},
			} {
				if err := client.Enqueue(message); err != nil {
					t.Fatal(err)
				}
			}
		}
		if err := client.Close(); err != nil {
			t.Fatal(err)
		}
	}
	s.server.Clock.Set(windowEnd)
	readout, err := s.server.Results.Readout(t.Context(), strings.TrimPrefix(path, "/experiments/"), 0)
	if err != nil {
		t.Fatal(err)
	}
	converted, revenue := 0, 0.0
	for _, segment := range readout.Segments {
		for _, arm := range segment.Arms {
			converted, revenue = converted+*arm.Converted, revenue+*arm.Revenue
		}
	}
	if converted != 60 || revenue != 60*20 {
		t.Errorf("got %d converters and a revenue of %g, want 60 and 1,200", converted, revenue)
	}
}

func TestSegmentsWriteKeyMayBeInTheBody(t *testing.T) {
	s := newScript(t)
	const message = `"type": "track", "userId": "c1", "event": "Order Completed"`
	for key, want := range map[string]int{
		s.server.Key(t, auth.EventsScope): http.StatusOK, s.server.Key(t, auth.AssignmentsScope): http.StatusForbidden,
		"seglift_unknown": http.StatusUnauthorized, "": http.StatusUnauthorized,
	} {
		for path, call := range map[string]string{"/api/v1/track": message, "/v1/batch": `"batch": [{` + message + "}]"} {
			var body bytes.Buffer
			zipped := gzip.NewWriter(&body)
			fmt.Fprintf(zipped, `{%s, "writeKey": %q}`, call, key)
			_ = zipped.Close()
			request, _ := http.NewRequest(http.MethodPost, s.server.URL+path, &body)
			request.Header.Set("Content-Encoding", "gzip")
			response, err := http.DefaultClient.Do(request)
			if err != nil {
				t.Fatal(err)
			}
			if response.Body.Close(); response.StatusCode != want {
				t.Errorf("%s with the key %q: got %d, want %d", path, key, response.StatusCode, want)
			}
		}
	}
	s.call("GET", "/events/summary", "", 200, `{"events":2,`)
}

func TestIDsAreFoundHoweverTheyAreWritten(t *testing.T) {
	s := newScript(t)
	s.server.Clock.Set(sendAt.AddDate(0, 0, -1))
	customers := apptest.CustomersCSV(300) + "ann+shop@example.com,,100,10\n+15551234567,,100,10\na b/c,,100,10\n1007,,100,10\n"
	segments := s.server.FreezeCSV(t, customers, cluster.Config{K: 2, NoChecks: true})
	path := "/experiments/" + s.call("POST", "/experiments", fmt.Sprintf(`{"segmentation_id": %q, "plan": %s}`,
		segments.ID, springPlan), 200, "")
	s.call("POST", path+"/register", "", 200, "")
	for written, id := range map[string]string{
		"Ann+shop@example.com": "ann+shop@example.com", "ann%2Bshop%40example.com": "ann+shop@example.com",
		"+15551234567": "+15551234567", "a+b/c": "a b/c", "a%20b%2Fc": "a b/c",
	} {
		s.call("GET", path+"/assignment?customer_id="+written, "", 200, `{"customer_id":"`+id+`","segment":"s1"`)
	}
	s.call("POST", "/erasures", `{"customer_ids": [1007]}`, 200, `"records":1`)
}

func TestImportThroughAForm(t *testing.T) {
	s := newScript(t)
	results := []string{"customer_id,segment,variant,won"}
	for i := range 400 {
		results = append(results, fmt.Sprintf("%d,s%d,%s,%t", i, 1+i%2, [2]string{"A", "B"}[i/2%2], i%5 == 0))
	}
	plan := strings.Replace(springPlan, `"margin"`, `"arms": {"tailored": 1, "generic": 1}, "margin"`, 1)
	s.server.Clock.Set(windowEnd)
	mediaType, form := uploadForm(strings.Join(results, "\n"), "plan", plan, "outcome_column", "won", "arm_names", "A=tailored,B=generic")
	id := s.send("POST", "/experiments/import", mediaType, form, 200, `"state":"closed"`)
	s.call("GET", "/experiments/"+id+"/readout", "", 200, `"retrospective":"it was randomized elsewhere"`)
}
