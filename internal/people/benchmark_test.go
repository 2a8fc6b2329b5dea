package people_test

import (
	"fmt"
	"testing"
	"time"

	"seglift/analysis/event"
	"seglift/internal/app/apptest"
	"seglift/internal/people"
	"seglift/table/contactfile"
)

const million = 1_000_000

// BenchmarkSuppression times one more suppression in a list of a million, among a million customers.
func BenchmarkSuppression(b *testing.B) {
	s := openShop(b)
	s.upload(apptest.CustomersCSV(million))
	listed := contactfile.NewList()
	for i := range million {
		listed.Add("", fmt.Sprintf("person%d@example.com", 10*i))
	}
	_, err := s.People.Suppress(b.Context(), people.Naming{File: listed})
	noError(b, err)
	for i := 0; b.Loop(); i++ {
		s.suppress(fmt.Sprint("c", 10*i+1))
	}
}

// BenchmarkErasure erases one of a million customers, among four million events, and reports how long a new event had to wait.
func BenchmarkErasure(b *testing.B) {
	s := openShop(b)
	s.upload(apptest.CustomersCSV(million))
	events := make([]event.Event, million/10)
	for request := range 40 {
		for i := range events {
			customer := fmt.Sprint("c", (request*len(events)+i)%million)
			events[i] = event.Event{Customer: customer, Name: "purchase", Time: event.At(s.Now()), Value: 25, OrderID: fmt.Sprint(request, "-", i)}
		}
		noError(b, s.AddEvents(b.Context(), events))
	}
	noError(b, s.Events.Log.Compact(b.Context()))

	var longest time.Duration
	for i := 0; b.Loop(); i++ {
		done := make(chan error, 1)
		go func() {
			_, err := s.Forget(b.Context(), []string{fmt.Sprintf("person%d@example.com", i)})
			done <- err
		}()
		for len(done) == 0 {
			began := time.Now()
			s.send("purchase", s.Now(), "c999")
			longest = max(longest, time.Since(began))
			time.Sleep(10 * time.Millisecond)
		}
		noError(b, <-done)
	}
	b.ReportMetric(longest.Seconds(), "s-longest-wait")
}
