package api_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/gin-gonic/gin"

	"seglift/design"
	"seglift/handlers/handlerstest"
	"seglift/internal/app/apptest"
	"seglift/internal/auth"
	"seglift/internal/delivery"
	"seglift/internal/experiments"
	"seglift/internal/people"
	"seglift/table/tablefile"
)

// BenchmarkLookup times a lookup among a million customers and a million suppressions over loopback,
// client included, beside a bare gin handler on a map.
func BenchmarkLookup(b *testing.B) {
	const customers = 1_000_000
	server := handlerstest.Serve(b, apptest.New(b), io.Discard)
	server.Clock.Set(sendAt.AddDate(0, 0, -1))
	plan, err := design.Parse([]byte(springPlan))
	if err != nil {
		b.Fatal(err)
	}
	e, err := server.Experiments.SaveDraft(b.Context(), "", experiments.Draft{SegmentationID: server.FrozenSegments(b, customers).ID, Plan: plan})
	if err == nil {
		_, err = server.Experiments.Register(b.Context(), e.ID)
	}
	if err != nil {
		b.Fatal(err)
	}

	// A tenth of the suppressions are customers', as in a list that has gathered over the years.
	listed := tablefile.NewContacts()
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
	bare.GET("/api/v1/experiments/:id/assignment", func(c *gin.Context) {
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
					url := fmt.Sprintf("%s/api/v1/experiments/%s/assignment?customer_id=c%d", listener.URL, e.ID, rand.IntN(customers))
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
