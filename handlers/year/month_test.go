//go:build linux

package year

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"net/url"
	"path"
	"strconv"
	"time"

	"seglift/internal/experiments"
	"seglift/internal/segments"
)

// begin stores the list, freezes its segments and starts the global holdout.
func (s *installation) begin() {
	s.list = s.upload("/datasets", nil, s.shop.customers(0)).ID
	s.segments = s.await(s.api("POST", "/segmentations", fmt.Sprintf(`{"dataset_id": %q, "k": 4}`, s.list)).ID)
	s.api("POST", "/segmentations/"+s.segments+"/freeze", "{}")
	s.api("PUT", "/holdout", `{"share": 0.05}`)
}

// await waits for a segmentation.
func (s *installation) await(id string) string {
	for {
		switch s.api("GET", "/segmentations/"+id, "").Status {
		case "running":
			time.Sleep(10 * time.Millisecond)
		case "ready":
			return id
		default:
			s.b.Fatal("no segments were found")
		}
	}
}

// month is one month of the programme. Its test is in one of three slots, in turn.
type month struct {
	*installation
	start, send, end time.Time
	slot             string
	version, refresh string // the ids of the month's list, and of its segments
	test, flow       string // paths
}

func (s *installation) runMonth() {
	m := &month{installation: s, start: startOf(s.month), slot: []string{"newsletter", "push", "letter"}[s.month%3]}
	m.send, m.end = m.start.Add(day), startOf(s.month+1).Add(-time.Hour)
	m.clock.Set(m.start)
	m.updateCustomers()
	m.register()
	m.clock.Set(m.send.Add(time.Minute))
	offered := m.deliver()
	m.clock.Set(m.end)
	m.count(offered)
	m.decide()
	if s.month > history {
		m.review()
	}
	s.rolledOut = append(s.rolledOut, m.test)
}

func (m *month) updateCustomers() {
	m.shop.nextMonth()
	file, replaces := m.shop.customers(m.month), url.Values{"replaces": {m.list}}
	m.step("version",
		func() { m.upload("/datasets", replaces, file) },
		func() { m.open("/customers/new?"+replaces.Encode()).submit("/customers/new", nil, file) })

	var text bytes.Buffer
	var reply struct{ Versions []segments.Refresh }
	m.call("GET", "/api/v1/segmentations/"+m.segments+"/versions", "", nil, &text)
	m.check(json.Unmarshal(text.Bytes(), &reply))
	m.refresh, m.version = reply.Versions[m.month].SegmentationID, reply.Versions[m.month].DatasetID

	m.step("follow", func() { // which the service would do within a minute
		for _, test := range m.rolledOut {
			_, err := m.app.Rollouts.Following(m.b.Context(), experiments.RolloutID(path.Base(test)))
			m.check(err)
		}
	}, nil)
	m.lookUp("version")
	m.look("moves",
		func() { m.download("/segmentations/" + m.refresh + "/moves") },
		func() { m.open("/segments/" + m.refresh + "/moves") })
	var found string
	m.look("segment",
		func() {
			found = m.await(m.api("POST", "/segmentations", fmt.Sprintf(`{"dataset_id": %q}`, m.version)).ID)
		},
		func() {
			form := "/customers/" + m.version + "/segment"
			found = m.awaitPage(m.open(form).submit(form, nil, ""))
		})
	m.look("freeze",
		func() { m.api("POST", "/segmentations/"+found+"/freeze", "{}") },
		func() { m.open("/segments/"+found).submit("/segments/"+found+"/freeze", nil, "") })
	if found != "" { // or the last month's version would have more to score
		m.api("PUT", "/segmentations/"+found+"/following", `{"follow": false}`)
	}
}

func (m *month) awaitPage(pending page) (id string) {
	id = m.await(path.Base(pending.path))
	m.open(pending.path)
	return id
}

// draft is the body of a draft with the month's segments, and with some more fields of a plan.
func (m *month) draft(name, fields string) string {
	const each = `"baseline": 0.07, "expected_lift": 0.02`
	return fmt.Sprintf(`{"segmentation_id": %q, "plan": {"name": "%s-%d", "send_at": %q, "margin": 40, "extra_cost": 0.3, %s, "segments": [
		{"name": "s1", %[6]s}, {"name": "s2", %[6]s}, {"name": "s3", %[6]s}, {"name": "s4", %[6]s}]}}`,
		m.refresh, name, m.month, m.send.Format(time.RFC3339), fields, each)
}

func (m *month) register() {
	draft := m.draft("test", fmt.Sprintf(`"slot": %q, "window": "14d", "covariates": ["spend", "orders", "recency_days"],
		"variants": [{"name": "shipping"}, {"name": "gift"}], "arms": {"shipping": 30, "gift": 30, "generic": 30, "holdout": 10}`, m.slot))
	m.test = "/experiments/" + m.api("POST", "/experiments", draft).ID
	m.look("forecast",
		func() { m.api("POST", "/experiments/preview", draft) },
		func() { m.open(m.test + "/edit") })
	m.look("suggest", func() { m.api("POST", "/experiments/suggestions", draft) }, nil)
	m.step("register",
		func() { m.api("POST", m.test+"/register", "{}") },
		func() { m.open(m.test+"/review").submit(m.test+"/register", nil, "") })

	m.flow = "/experiments/" + m.api("POST", "/experiments", m.draft("flow", fmt.Sprintf(`"slot": "welcome", "window": "7d",
		"trigger": {"event": "signup", "until": %q}`, m.send.Add(14*day).Format(time.RFC3339)))).ID
	m.step("register-flow",
		func() { m.api("POST", m.flow+"/register", "{}") },
		func() { m.open(m.flow+"/review").submit(m.flow+"/register", nil, "") })
}

// lookUp times a campaign tool's first question after a change.
func (m *month) lookUp(after string) {
	m.look("lookup-after-"+after, func() { m.download("/slots/" + m.slot + "/assignment?customer_id=" + m.someone(0)) }, nil)
}

func (m *month) someone(n int) string { return customerID(m.shop.listed[m.shop.size/2+n]) }

// deliver marks the customers who got an offer.
func (m *month) deliver() []bool {
	m.lookUp("send")
	m.lookUp("nothing")
	m.look("entry", func() { m.api("POST", m.flow+"/entries", fmt.Sprintf(`{"customer_id": %q}`, m.someone(1))) }, nil)
	m.look("slot",
		func() { m.download("/slots/" + m.slot) },
		func() { m.open("/slots/" + m.slot) })
	m.look("slot-csv", func() { m.download("/slots/" + m.slot + "/assignments.csv") }, nil)
	m.look("send-lists", func() { m.download("/slots/" + m.slot + "/send-lists.zip?format=klaviyo") }, nil)

	var assignments bytes.Buffer
	m.step("test-csv", func() { m.call("GET", "/api/v1"+m.test+"/assignments.csv", "", nil, &assignments) }, nil)
	offered := make([]bool, m.shop.joined)
	for lines := bufio.NewScanner(&assignments); lines.Scan(); {
		if id, rest, _ := bytes.Cut(lines.Bytes(), []byte(",")); bytes.Contains(rest, []byte("gift")) {
			customer, err := strconv.Atoi(string(id[1:]))
			m.check(err)
			offered[customer] = true
		}
	}
	return offered
}

func (m *month) count(offered []bool) {
	m.upload("/events/files", nil, m.shop.signUps(m.send))
	file := m.shop.orders(m.start.Add(-time.Hour), m.end, offered)
	m.step("orders",
		func() { m.upload("/events/files", nil, file) },
		func() { m.open("/events").submit("/events", nil, file) })
	m.look("event", func() {
		m.api("POST", "/events", fmt.Sprintf(`{"events": [{"customer_id": %q, "timestamp": %q, "order_id": "new", "value": 30}]}`,
			m.someone(4), m.end.Format(time.RFC3339)))
	}, nil)
	if m.month > history {
		again := "/events/files/" + m.upload("/events/files", nil, file).ID
		m.look("take-back",
			func() { m.api("DELETE", again, "") },
			func() { m.open("/events").submit(again+"/delete", nil, "") })
	}
	file = m.shop.unsubscribes()
	m.step("unsubscribes",
		func() { m.upload("/suppressions/upload", nil, file) },
		func() { m.open("/suppressions").submit("/suppressions", nil, file) })
	m.lookUp("unsubscribes")
	m.look("readout",
		func() { m.download(m.test + "/readout") },
		func() { m.open(m.test + "/readout") })
	m.look("flow-readout",
		func() { m.download(m.flow + "/readout") },
		func() { m.open(m.flow + "/readout") })
}

func (m *month) decide() {
	m.step("close",
		func() { m.api("POST", m.test+"/close", `{"confirm_complete": true}`) },
		func() { m.open(m.test+"/readout").submit(m.test+"/close", url.Values{"confirm_complete": {"on"}}, "") })
	m.api("POST", m.flow+"/close", `{"confirm_complete": true}`)
	m.look("workbook", func() { m.download(m.test + "/readout.xlsx") }, nil)
	m.look("bundle", func() { m.download(m.test + "/bundle.zip") }, nil)
	if m.shop.size >= 100_000 { // fewer have too few buyers to learn from
		m.look("learn",
			func() {
				m.await(m.api("POST", "/segmentations", fmt.Sprintf(`{"experiment_id": %q}`, path.Base(m.test))).ID)
			},
			func() { m.awaitPage(m.open(m.test+"/learn").submit(m.test+"/learn", nil, "")) })
	}
	m.step("roll-out",
		func() {
			m.api("POST", m.test+"/rollout", `{"actions": {"s1": "gift", "s2": "gift"}, "reason": "The best bets."}`)
		},
		func() {
			overruled := url.Values{"actions[0]": {"gift"}, "actions[1]": {"gift"}, "reason": {"The best bets."}}
			m.open(m.test+"/rollout").submit(m.test+"/rollout", overruled, "")
		})
	m.lookUp("roll-out")
}
