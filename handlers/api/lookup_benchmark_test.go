package api_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/gin-gonic/gin"

	"seglift/analysis/event"
	"seglift/design"
	"seglift/handlers/handlerstest"
	"seglift/internal/app/apptest"
	"seglift/internal/auth"
	"seglift/internal/delivery"
	"seglift/internal/drafts"
	"seglift/internal/people"
	"seglift/internal/results"
	"seglift/internal/rollouts"
	"seglift/table/contactfile"
)

const benchmarkCustomers = 1_000_000

func registerAt(b *testing.B, server *handlerstest.Server, segmentationID string, at time.Time, perArm int) string {
	plan, err := design.Parse([]byte(springPlan))
	if err != nil {
		b.Fatal(err)
	}
	plan.SendAt = at
	for i := range plan.Segments {
		plan.Segments[i].PerArm = perArm
	}
	server.Clock.Set(at.AddDate(0, 0, -1))
	e, err := server.Drafts.Save(b.Context(), "", drafts.Draft{SegmentationID: segmentationID, Plan: plan})
	if err == nil {
		_, err = server.Drafts.Register(b.Context(), e.ID)
	}
	if err != nil {
		b.Fatal(err)
	}
	return e.ID
}

// BenchmarkLookup times a test's lookup among a million customers.
func BenchmarkLookup(b *testing.B) {
	server := handlerstest.Serve(b, apptest.New(b), io.Discard)
	server.Clock.Set(sendAt.AddDate(0, 0, -1))
	besideBareGin(b, server, "/experiments/"+registerAt(b, server, server.FrozenSegments(b, benchmarkCustomers).ID, sendAt, 0))
}

// BenchmarkSlotLookup times a slot with a million customers, a global holdout, a running test and fifty earlier ones,
// of which every fifth is still rolled out.
func BenchmarkSlotLookup(b *testing.B) {
	server := handlerstest.Serve(b, apptest.New(b), io.Discard)
	server.Clock.Set(sendAt.AddDate(0, 0, -1))
	segmentationID, ctx := server.FrozenSegments(b, benchmarkCustomers).ID, b.Context()
	for month := range 50 {
		at := sendAt.AddDate(0, month, 0)
		id := registerAt(b, server, segmentationID, at, 1000)
		if month%5 != 0 {
			continue
		}
		server.Clock.Set(at.AddDate(0, 0, 25))
		err := server.AddEvents(ctx, []event.Event{{Customer: "c1", Name: "purchase", Time: event.At(at.Add(time.Hour))}})
		if err == nil {
			_, err = server.Results.Close(ctx, id, results.Closing{ConfirmComplete: true})
		}
		if err == nil {
			actions := map[string]design.Action{"s1": design.Tailored}
			_, err = server.Rollouts.RollOut(ctx, id, rollouts.Request{Actions: actions, Reason: "For the benchmark."})
		}
		if err != nil {
			b.Fatal(err)
		}
	}
	if err := server.Holdout.Set(ctx, 0.05); err != nil {
		b.Fatal(err)
	}
	registerAt(b, server, segmentationID, sendAt.AddDate(0, 50, 0), 50_000)
	server.Clock.Set(sendAt.AddDate(0, 50, 1))
	start := time.Now()
	if _, err := server.Delivery.LookUpInSlot(ctx, delivery.Send{Slot: design.DefaultSlot}, "c1"); err != nil {
		b.Fatal(err)
	}
	b.Log("the first lookup took ", time.Since(start))
	besideBareGin(b, server, "/slots/"+design.DefaultSlot)
}

// besideBareGin times the lookups under a path with a million suppressions, over loopback and client included,
// and then a bare gin handler on a map.
func besideBareGin(b *testing.B, server *handlerstest.Server, path string) {
	const customers = benchmarkCustomers
	// A tenth of the suppressions are customers', as in a list that has gathered over the years.
	listed := contactfile.NewList()
	for i := range customers {
		listed.Add("", fmt.Sprintf("person%d@example.com", 10*i))
	}
	if _, err := server.People.Suppress(b.Context(), people.Naming{File: listed}); err != nil {
		b.Fatal(err)
	}

	arms := make(map[string]design.Action, customers)
	for i, id := range customerIDs(customers) {
		arms[id] = []design.Action{design.Tailored, design.Generic}[i%2]
	}
	bare := gin.New()
	bare.GET("/api/v1/:kind/:id/assignment", func(c *gin.Context) {
		answer := delivery.Assignment{CustomerID: c.Query("customer_id"), Segment: "s1"}
		answer.Arm = arms[answer.CustomerID].String()
		c.JSON(http.StatusOK, answer)
	})

	key := "Bearer " + server.Key(b, auth.AssignmentsScope)
	for _, side := range []struct {
		name string
		http.Handler
	}{{"seglift", server.Handler}, {"bare gin", bare}} {
		b.Run(side.name, func(b *testing.B) {
			listener := httptest.NewServer(side)
			defer listener.Close()
			client := listener.Client()
			client.Transport.(*http.Transport).MaxIdleConnsPerHost = 1024
			b.SetParallelism(16)
			b.RunParallel(func(pb *testing.PB) {
				for pb.Next() {
					url := fmt.Sprintf("%s/api/v1%s/assignment?customer_id=c%d", listener.URL, path, rand.IntN(customers))
					request, _ := http.NewRequest(http.MethodGet, url, nil)
					request.Header.Set("Authorization", key)
					response, err := client.Do(request)
					if err != nil || response.StatusCode != http.StatusOK {
						b.Error(response, err)
						return
					}
					_, _ = io.Copy(io.Discard, response.Body)
					_ = response.Body.Close()
				}
			})
		})
	}
}
