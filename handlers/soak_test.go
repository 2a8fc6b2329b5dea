package handlers_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"seglift/design"
	"seglift/handlers/handlerstest"
	"seglift/internal/app/apptest"
	"seglift/internal/auth"
	"seglift/internal/customers"
	"seglift/internal/delivery"
	"seglift/internal/segments"
)

var soak = flag.Duration("soak", 0, "run the mixed load for this long on 200,000 customers, and require level memory")

// TestMixedLoad has every kind of user at work at once. Briefly, it is food for the race detector.
func TestMixedLoad(t *testing.T) {
	customers, length := 2_000, 2*time.Second
	if *soak > 0 {
		customers, length = 200_000, *soak
	}
	l := newLoad(t, customers)
	ctx, stop := context.WithTimeout(t.Context(), length)
	defer stop()

	var users sync.WaitGroup
	for _, user := range []struct {
		name  string
		pause time.Duration
		act   func() error
	}{
		{"lookups", 0, l.lookUp},
		{"lookups", 0, l.lookUp},
		{"events", 10 * time.Millisecond, l.reportOrders},
		{"pages", 100 * time.Millisecond, l.browse},
		{"exports", time.Second, func() error { return l.call("GET", l.experiment+"/assignments.csv", "", nil) }},
		{"readouts", 2 * time.Second, func() error { return l.call("GET", l.experiment+"/readout", "", nil) }},
		{"segmentations", 2 * time.Second, l.segmentAndDelete},
	} {
		users.Go(func() {
			done := 0
			for ; ctx.Err() == nil; done++ {
				if err := user.act(); err != nil {
					t.Errorf("%s: %v", user.name, err)
					stop()
				}
				select {
				case <-ctx.Done():
				case <-time.After(user.pause):
				}
			}
			t.Logf("%s: %d", user.name, done)
		})
	}
	if *soak > 0 {
		requireLevelMemory(ctx, t, length)
	}
	users.Wait()
}

// requireLevelMemory compares the least live heap of each fifth of the run, which leaves out the work in flight.
func requireLevelMemory(ctx context.Context, t *testing.T, length time.Duration) {
	const parts, samples = 5, 20
	var floors []uint64
	for range parts {
		var live []uint64
		for range samples {
			select {
			case <-ctx.Done():
			case <-time.After(length / (parts*samples + 1)):
			}
			var memory runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&memory)
			live = append(live, memory.HeapAlloc>>20)
		}
		floors = append(floors, slices.Min(live))
		t.Logf("live heap %d to %d MiB, %d goroutines", slices.Min(live), slices.Max(live), runtime.NumGoroutine())
	}
	if warm, last := floors[1], floors[parts-1]; last > warm+warm/4+8 {
		t.Errorf("the live heap grew: %v MiB", floors)
	}
}

// load is a running test, and the requests that its users make.
type load struct {
	server     *handlerstest.Server
	client     *http.Client
	key        string
	experiment string // its path
	customers  string // as a CSV file
	told       []delivery.Assignment
}

func newLoad(t *testing.T, customers int) *load {
	server := handlerstest.Serve(t, apptest.New(t), io.Discard)
	l := &load{
		server: server, key: server.Key(t, auth.AdminScope), customers: apptest.CustomersCSV(customers / 10),
		client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 16}},
	}
	segmentation := server.FrozenSegments(t, customers)
	draft, err := server.Drafts.Defaults(t.Context(), segmentation.ID)
	if err != nil {
		t.Fatal(err)
	}
	draft.Plan.Name, draft.Plan.Margin, draft.Plan.SendAt = "Load", 40, server.Now().Add(time.Hour)
	for i, s := range draft.Plan.Segments {
		draft.Plan.Segments[i] = design.Segment{Name: s.Name, Baseline: 0.05, ExpectedLift: 0.02}
	}
	experiment, err := server.Drafts.Save(t.Context(), "", draft)
	if err == nil {
		_, err = server.Drafts.Register(t.Context(), experiment.ID)
	}
	if err != nil {
		t.Fatal(err)
	}
	server.Clock.Advance(2 * time.Hour)
	l.experiment = "/api/v1/experiments/" + experiment.ID
	members, err := server.Segments.Members(t.Context(), segmentation.ID)
	if err != nil {
		t.Fatal(err)
	}
	for row := range customers {
		told, err := server.Delivery.LookUp(t.Context(), experiment.ID, members.IDs.At(row))
		if err != nil {
			t.Fatal(err)
		}
		l.told = append(l.told, told)
	}
	return l
}

func (l *load) anyone() delivery.Assignment { return l.told[rand.IntN(len(l.told))] }

func (l *load) call(method, path, body string, reply any) error {
	request, err := http.NewRequest(method, l.server.URL+path, strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = http.Header{"Authorization": {"Bearer " + l.key}, "Content-Type": {"application/json"}}
	response, err := l.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode >= 300 {
		return fmt.Errorf("%s %s: %s, %w: %.300s", method, path, response.Status, err, text)
	}
	if reply == nil {
		return nil
	}
	return json.Unmarshal(text, reply)
}

func (l *load) lookUp() error {
	var got delivery.Assignment
	want := l.anyone()
	err := l.call("GET", l.experiment+"/assignment?customer_id="+want.CustomerID, "", &got)
	if err == nil && got != want {
		return fmt.Errorf("got %+v, and earlier %+v", got, want)
	}
	return err
}

func (l *load) reportOrders() error {
	orders := make([]string, 5)
	for i := range orders {
		orders[i] = fmt.Sprintf(`{"event_id": "%x", "customer_id": %q, "event": "purchase", "timestamp": %q, "value": 25}`,
			rand.Uint64(), l.anyone().CustomerID, l.server.Now().Format(time.RFC3339))
	}
	return l.call("POST", "/api/v1/events", `{"events": [`+strings.Join(orders, ",")+`]}`, nil)
}

func (l *load) browse() error {
	pages := []string{"/", "/customers", "/segments", "/settings/audit", "/metrics", l.experiment}
	return l.call("GET", pages[rand.IntN(len(pages))], "", nil)
}

func (l *load) segmentAndDelete() error {
	dataset, err := l.server.Customers.Upload(context.Background(), customers.DatasetUpload{File: apptest.CSV(l.customers)})
	if err != nil {
		return err
	}
	var fit segments.Segmentation
	err = l.call("POST", "/api/v1/segmentations", fmt.Sprintf(`{"dataset_id": %q, "k": 3}`, dataset.ID), &fit)
	for err == nil && fit.Status == segments.StatusRunning {
		time.Sleep(50 * time.Millisecond)
		err = l.call("GET", "/api/v1/segmentations/"+fit.ID, "", &fit)
	}
	if err != nil || fit.Status != segments.StatusReady {
		return fmt.Errorf("the segmentation is %q: %s, %w", fit.Status, fit.Failure, err)
	}
	return l.call("DELETE", "/api/v1/datasets/"+dataset.ID, "", nil)
}
