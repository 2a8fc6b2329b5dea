package eventlog

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"seglift/analysis/event"
	"seglift/storage/storagetest"
)

func TestEventsStoredWithoutANameAreNotEveryNewTestsConversions(t *testing.T) {
	log := newLog(storagetest.New(t))
	noError(t, log.Append(t.Context(), []event.Event{
		{Customer: "with an amount", Time: event.At(start), Value: 5},
		{Customer: "with an order id", Time: event.At(start), Value: event.NoValue(), OrderID: "o1"},
		{Customer: "with neither", Time: event.At(start), Value: event.NoValue()},
		{Customer: "with a name", Time: event.At(start), Value: 5, Name: "signup"},
	}))
	var names []string
	for _, e := range gather(t, log, event.AllTime()) {
		names = append(names, e.Name)
	}
	if diff := cmp.Diff([]string{Purchase, Purchase, Unnamed, "signup"}, names); diff != "" {
		t.Error(diff)
	}
}
