package segments_test

import (
	"strings"
	"testing"

	"seglift/cluster"
	"seglift/cluster/drift"
)

func TestMovesCountEveryoneOnce(t *testing.T) {
	l, ctx := newList(t, cluster.Config{K: 2, NoChecks: true}), t.Context()
	_, err := l.Segments.Moves(ctx, l.original.ID, 0, 0)
	refused(t, err, "one version only")

	must(l.replace(tiers(2, 303, 101), false))
	moves := must(l.Segments.Moves(ctx, l.original.ID, 0, 0))
	same(t, "counts", moves.Counts, [][]int{{199, 1}, {0, 98}})
	same(t, "newcomers", moves.Newcomers, []int{3, 0})
	same(t, "leavers", moves.Leavers, []int{0, 2})
	same(t, "drift", moves.Drift.Level, drift.Stable)

	must(l.Forget(ctx, []string{"c1", "c301"}))
	var file strings.Builder
	same(t, "writing", must(l.Segments.Paths(ctx, l.original.ID, 0, 0)).WriteCSV(&file), nil)
	same(t, "file", file.String(), "customer_id,from,to\nc100,s1,s2\nc300,,s1\nc302,,s1\nc0,s2,\n")

	must(l.replace(tiers(2, 303, 250), false))
	must(l.replace(tiers(2, 303, 251), false))
	moves = must(l.Segments.Moves(ctx, l.original.ID, 0, 0))
	same(t, "versions", [2]int{moves.From.Version, moves.To.Version}, [2]int{3, 4})
	same(t, "drift since the fit, though one customer moved", moves.Drift.Level, drift.Drifted)
	_, err = l.Segments.Moves(ctx, l.original.ID, 9, 0)
	refused(t, err, "has not scored version 9")

	same(t, "deleting the list", l.Customers.DeleteList(ctx, l.original.DatasetID), nil)
	same(t, "segmentations left", len(must(l.Segments.List(ctx, ""))), 0)
}
