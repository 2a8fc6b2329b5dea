//go:build services

package durability

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"seglift/analysis"
	"seglift/internal/app/apptest"
	"seglift/internal/customers"
	"seglift/internal/events"
	"seglift/internal/segments"
	"seglift/storage/storagetest"
)

const (
	// Each of seven stages is cut short this many times. Kills that land just after a reply come on top.
	cutsPerStage   = 40
	crashCustomers = 5000
	batchEvents    = 20
	orderValue     = 25
)

func TestKillsLoseNothing(t *testing.T) {
	binary := buildBinary(t)
	for name, location := range map[string]string{"SQLite": storagetest.SQLite(t), "PostgreSQL": storagetest.Postgres(t)} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := &crashes{process: newProcess(t, binary, location)}
			segmentation := c.segment(c.uploadCustomers())
			tests := c.register(segmentation)
			c.ingest(tests)
			c.close(tests, segmentation)
			c.checkRecord(tests)
			c.enter(segmentation)
			c.refresh(segmentation)
			t.Logf("%d kills, %d of them during a request", c.kills, c.cuts)
		})
	}
}

type crashes struct {
	*process
	kills, cuts int
}

// during kills the server at a random moment in each of many attempts, and starts it again. An attempt
// returns the request to cut short, and then what to check, which is told the reply if there was one.
func (c *crashes) during(attempt func(n int) (request func() ([]byte, error), after func(reply []byte))) {
	span := 20 * time.Millisecond // follows the time that a request takes
	for n, goal := 0, c.cuts+cutsPerStage; c.cuts < goal; n++ {
		request, after := attempt(n)
		dead := make(chan struct{})
		time.AfterFunc(rand.N(span), func() {
			c.kill()
			close(dead)
		})
		reply, err := request()
		<-dead
		if c.kills++; err != nil {
			c.cuts, span, reply = c.cuts+1, span*9/8, nil
		} else {
			span = span * 3 / 4
		}
		c.start()
		after(reply)
	}
}

type created struct{ ID, Seed string }

func (c *crashes) uploadCustomers() (datasets []customers.Dataset) {
	list := apptest.CustomersCSV(crashCustomers)
	upload := func() ([]byte, error) { return c.upload("/datasets", list) }
	must(upload())(c)
	c.during(func(int) (func() ([]byte, error), func([]byte)) {
		return upload, func(reply []byte) {
			if reply != nil {
				c.get("/datasets/" + decode[created](c, reply).ID)
			}
		}
	})
	return decode[struct{ Datasets []customers.Dataset }](c, c.get("/datasets")).Datasets
}

// segment fits every dataset that was stored, which shows each to be whole, and returns a frozen segmentation.
func (c *crashes) segment(datasets []customers.Dataset) string {
	const request = `{"dataset_id": %q, "k": 2, "as_of": "2020-01-01T00:00:00Z"}`
	var started []string
	c.during(func(n int) (func() ([]byte, error), func([]byte)) {
		return func() ([]byte, error) {
			reply, err := c.post("/segmentations", request, datasets[n%len(datasets)].ID)
			if err == nil {
				started = append(started, decode[created](c, reply).ID)
			}
			for err == nil && bytes.Contains(reply, []byte(`"status":"running"`)) {
				time.Sleep(5 * time.Millisecond)
				reply, err = c.send("GET", "/segmentations/"+started[len(started)-1], "", nil)
			}
			return reply, err
		}, func([]byte) {}
	})
	for _, dataset := range datasets {
		started = append(started, decode[created](c, must(c.post("/segmentations", request, dataset.ID))(c)).ID)
	}
	eventually(c, "every fit has ended", func() bool { return !bytes.Contains(c.get("/segmentations"), []byte(`"status":"running"`)) })

	last := started[len(started)-1]
	want := c.get("/segmentations/" + last + "/segments.csv")
	for _, id := range started {
		s := decode[segments.Segmentation](c, c.get("/segmentations/"+id))
		if !strings.Contains(s.Failure, "cut short") && !bytes.Equal(c.get("/segmentations/"+id+"/segments.csv"), want) {
			c.Errorf("%s has other segments than %s", id, last)
		}
	}
	if rows := bytes.Count(want, []byte("\n")) - 1; rows != crashCustomers {
		c.Errorf("%d customers have a segment", rows)
	}
	must(c.post("/segmentations/"+last+"/freeze", "{}"))(c)
	return last
}

// crashedTest is what the client knows of an experiment. Each has a past day to itself.
type crashedTest struct {
	path        string
	sendAt      time.Time
	assignments []byte
	buyers      int
	readout     []byte
}

func (c *crashes) draft(segmentation string, n int) *crashedTest {
	sendAt := time.Date(2021, 1, 1+n, 0, 0, 0, 0, time.UTC)
	text := must(plan(c, fmt.Sprint("test-", n), sendAt, "1d", "s1", "s2").MarshalJSON())(c)
	reply := must(c.post("/experiments", `{"segmentation_id": %q, "plan": %s}`, segmentation, text))(c)
	return &crashedTest{path: "/experiments/" + decode[created](c, reply).ID, sendAt: sendAt}
}

// finishRegistering repeats a registration that may or may not have happened.
func (c *crashes) finishRegistering(test *crashedTest, reply []byte) {
	before := decode[created](c, c.get(test.path)).Seed
	after := decode[created](c, must(c.post(test.path+"/register", "{}"))(c)).Seed
	if (before != "" && before != after) || (reply != nil && decode[created](c, reply).Seed != before) {
		c.Errorf("%s drew again: seed %q, then %q, after the reply %s", test.path, before, after, reply)
	}
	test.assignments = c.get(test.path + "/assignments.csv")
	if contacted := bytes.Count(test.assignments, []byte(",enrolled")); contacted != crashCustomers*9/10 {
		c.Errorf("%s contacts %d customers", test.path, contacted)
	}
}

func (c *crashes) register(segmentation string) (tests []*crashedTest) {
	c.during(func(n int) (func() ([]byte, error), func([]byte)) {
		test := c.draft(segmentation, n)
		tests = append(tests, test)
		return func() ([]byte, error) { return c.post(test.path+"/register", "{}") },
			func(reply []byte) { c.finishRegistering(test, reply) }
	})
	return tests
}

// ingest sends new buyers' orders, by API and by file in turn, and again whenever there was no reply.
func (c *crashes) ingest(tests []*crashedTest) {
	stored := 0
	count := func() int { return decode[events.Summary](c, c.get("/events/summary")).Events }
	c.during(func(n int) (func() ([]byte, error), func([]byte)) {
		test := tests[n%len(tests)]
		at := test.sendAt.Add(time.Hour).Format(time.RFC3339)
		events, rows := make([]string, batchEvents), []string{"customer_id,timestamp,value"}
		for i := range events {
			events[i] = fmt.Sprintf(`{"event_id": "%d-%d", "customer_id": "c%d", "event": "purchase", "timestamp": %q, "value": %d}`,
				n, i, test.buyers, at, orderValue)
			rows = append(rows, fmt.Sprintf("c%d,%s,%d", test.buyers, at, orderValue))
			test.buyers++
		}
		request := func() ([]byte, error) { return c.post("/events", `{"events": [%s]}`, strings.Join(events, ",")) }
		if n%2 == 1 {
			request = func() ([]byte, error) { return c.upload("/events/files", strings.Join(rows, "\n")) }
		}
		return request, func(reply []byte) {
			if added := count() - stored; added != batchEvents && (added != 0 || reply != nil) {
				c.Errorf("a batch of %d added %d events, with the reply %s", batchEvents, added, reply)
			}
			if reply == nil {
				must(request())(c)
			}
			stored = count()
		}
	})
}

func (c *crashes) close(tests []*crashedTest, segmentation string) {
	c.during(func(n int) (func() ([]byte, error), func([]byte)) {
		if n == len(tests) {
			tests = append(tests, c.draft(segmentation, n))
			c.finishRegistering(tests[n], nil)
		}
		test := tests[n]
		request := func() ([]byte, error) { return c.post(test.path+"/close", `{"confirm_complete": true}`) }
		return request, func(reply []byte) {
			test.readout = must(request())(c)
			if reply != nil && !bytes.Equal(reply, test.readout) {
				c.Errorf("%s has another readout than the one acknowledged", test.path)
			}
		}
	})
}

func (c *crashes) checkRecord(tests []*crashedTest) {
	for _, test := range tests {
		if !bytes.Equal(c.get(test.path+"/assignments.csv"), test.assignments) {
			c.Errorf("customers of %s changed arm", test.path)
		}
		reply := must(c.post(test.path+"/close", `{"confirm_complete": true}`))(c)
		readout := decode[*analysis.Readout](c, reply)
		if converted, revenue := totalConverted(readout), totalRevenue(readout); converted != test.buyers ||
			revenue != float64(orderValue*test.buyers) {
			c.Errorf("%s counts %d buyers and a revenue of %v; %d each spent %d", test.path, converted, revenue, test.buyers, orderValue)
		}
		if test.readout != nil && !bytes.Equal(reply, test.readout) {
			c.Errorf("the readout of %s changed", test.path)
		}
		var actions string
		check(c, storagetest.SQL(c, c.location).QueryRow("SELECT string_agg(action, ' ' ORDER BY id) FROM audit_entries WHERE subject = $1",
			strings.TrimPrefix(test.path, "/experiments/")).Scan(&actions))
		if !slices.Equal(strings.Fields(actions), []string{"experiment.draft", "experiment.register", "experiment.close"}) {
			c.Errorf("the audit log of %s has %s", test.path, actions)
		}
	}
}

func totalRevenue(readout *analysis.Readout) (revenue float64) {
	for _, segment := range readout.Segments {
		for _, arm := range segment.Arms {
			revenue += *arm.Revenue
		}
	}
	return revenue
}
