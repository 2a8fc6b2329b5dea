package api_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"seglift/design"
	"seglift/handlers/handlerstest"
	"seglift/internal/app/apptest"
	"seglift/internal/auth"
	"seglift/internal/drafts"
)

// BenchmarkEntries times durable entries of newcomers from 64 callers over loopback, client included.
func BenchmarkEntries(b *testing.B) {
	const callers = 64
	server := handlerstest.Serve(b, apptest.New(b), io.Discard)
	plan, err := design.Parse([]byte(springPlan))
	if err != nil {
		b.Fatal(err)
	}
	plan.Trigger = &design.Trigger{Event: "signup", Until: plan.SendAt.AddDate(0, 1, 0)}
	plan.Segments = append(plan.Segments, design.Segment{Name: design.Newcomers})
	server.Clock.Set(plan.SendAt.AddDate(0, 0, -1))
	e, err := server.Drafts.Save(b.Context(), "", drafts.Draft{SegmentationID: server.FrozenSegments(b, 100_000).ID, Plan: plan})
	if err == nil {
		_, err = server.Drafts.Register(b.Context(), e.ID)
	}
	if err != nil {
		b.Fatal(err)
	}
	server.Clock.Set(plan.SendAt.AddDate(0, 0, 1))
	listener := httptest.NewServer(server.Handler)
	defer listener.Close()
	client, key := listener.Client(), "Bearer "+server.Key(b, auth.AssignmentsScope)
	client.Transport.(*http.Transport).MaxIdleConnsPerHost = callers
	url := listener.URL + "/api/v1/experiments/" + e.ID + "/entries"

	var sent atomic.Int64
	var calling sync.WaitGroup
	b.ResetTimer()
	for range callers {
		calling.Go(func() {
			for n := sent.Add(1); n <= int64(b.N); n = sent.Add(1) {
				request, _ := http.NewRequest(http.MethodPost, url, strings.NewReader(fmt.Sprintf(`{"customer_id": "new%d"}`, n)))
				request.Header.Set("Authorization", key)
				request.Header.Set("Content-Type", "application/json")
				response, err := client.Do(request)
				if err != nil || response.StatusCode != http.StatusOK {
					b.Error(response, err)
					return
				}
				_, _ = io.Copy(io.Discard, response.Body)
				_ = response.Body.Close()
			}
		})
	}
	calling.Wait()
	b.StopTimer()
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "entries/s")

	record, err := server.Experiments.Record(b.Context(), e.ID)
	if err != nil {
		b.Fatal(err)
	}
	if entrants, err := server.Experiments.Entrants(b.Context(), record); err != nil || len(entrants) != b.N {
		b.Errorf("%d of %d have entered: %v", len(entrants), b.N, err)
	}
}
