package learn_test

import (
	"slices"
	"testing"

	"seglift/cluster/drift"
	"seglift/cluster/quality"
	"seglift/cluster/space"
)

func TestLearntSegmentsKeepTheirActionsOnALaterList(t *testing.T) {
	f, customers := finish(t, oneOffer, afterwards)
	learnt, rows := from(t, f, customers), space.AllRows(customers.Len())[5000:]
	later := customers.Take(rows)
	refreshed, err := learnt.Refresh(t.Context(), later, afterwards)
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(refreshed.Labels, quality.Pick(learnt.Labels, rows)) {
		t.Error("the same customers are in other segments")
	}
	for i, segment := range refreshed.Result.Segments {
		if was := learnt.Result.Segments[i]; segment.Action != was.Action || segment.Size >= was.Size {
			t.Errorf("%+v became %+v", was, segment)
		}
	}
	d, err := drift.Measure(learnt.Model, drift.Customers{Table: customers, Labels: learnt.Labels}, drift.Customers{Table: later, Labels: refreshed.Labels})
	if err != nil || d.Level != drift.Stable {
		t.Errorf("got %+v, %v", d, err)
	}
}
