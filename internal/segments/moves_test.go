package segments_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"seglift/cluster"
	"seglift/cluster/drift"
	"seglift/internal/app/apptest"
	. "seglift/internal/app/shoptest"
	"seglift/internal/customers"
	"seglift/internal/intake"
	"seglift/table/orders"
)

func TestMovesCountEveryoneOnce(t *testing.T) {
	l, ctx := newList(t, cluster.Config{K: 2, NoChecks: true}), t.Context()
	_, err := l.Segments.Moves(ctx, l.original.ID, 0, 0)
	refused(t, err, "one version only")

	must(l.replace(tiers(2, 303, 101), false))
	moves := must(l.Segments.Moves(ctx, l.original.ID, 0, 0))
	Same(t, "counts", moves.Counts, [][]int{{199, 1}, {0, 98}})
	Same(t, "newcomers", moves.Newcomers, []int{3, 0})
	Same(t, "leavers", moves.Leavers, []int{0, 2})
	Same(t, "drift", moves.Drift.Level, drift.Stable)

	must(l.Forget(ctx, []string{"c1", "c301"}))
	var file strings.Builder
	Same(t, "writing", must(l.Segments.Paths(ctx, l.original.ID, 0, 0)).WriteCSV(&file), nil)
	Same(t, "file", file.String(), "customer_id,from,to\nc100,s1,s2\nc300,,s1\nc302,,s1\nc0,s2,\n")

	must(l.replace(tiers(2, 303, 250), false))
	must(l.replace(tiers(2, 303, 251), false))
	moves = must(l.Segments.Moves(ctx, l.original.ID, 0, 0))
	Same(t, "versions", [2]int{moves.From.Version, moves.To.Version}, [2]int{3, 4})
	Same(t, "drift since the fit, though one customer moved", moves.Drift.Level, drift.Drifted)
	_, err = l.Segments.Moves(ctx, l.original.ID, 9, 0)
	refused(t, err, "has not scored version 9")

	Same(t, "deleting the list", l.Customers.DeleteList(ctx, l.original.DatasetID), nil)
	Same(t, "segmentations left", len(must(l.Segments.List(ctx, ""))), 0)
}

func TestAFileIsScoredAndNotStored(t *testing.T) {
	l, ctx := newList(t, cluster.Config{K: 2, NoChecks: true}), t.Context()
	upload := customers.DatasetUpload{File: apptest.CSV("customer_id,tier,spend,visits,unsubscribed\nx,gold,410,31,no\ny,basic,99,11,yes\n")}
	var file strings.Builder
	Same(t, "writing", must(l.Segments.ScoreFile(ctx, l.original.ID, upload, false)).WriteCSV(&file), nil)
	Same(t, "scores", file.String(), "customer_id,segment,do_not_contact\nx,s2,no\ny,s1,yes\n")
	Same(t, "lists", len(must(l.Customers.Datasets(ctx))), 1)
	Same(t, "version", l.latest().Version, 1)

	file.Reset()
	upload.File = apptest.CSV("customer_id,tier,spend,visits\nx,gold,410,31\ny,basic,99,11\n")
	Same(t, "writing", must(l.Segments.ScoreFile(ctx, l.original.ID, upload, false)).WriteCSV(&file), nil)
	Same(t, "scores without consent", file.String(), "customer_id,segment\nx,s2\ny,s1\n")
}

func TestAnOrderLogsNextVersionIsReadByTheSameColumns(t *testing.T) {
	t.Parallel()
	s, ctx := apptest.New(t), t.Context()
	log := func(bigSpenders int) intake.File {
		var text strings.Builder
		text.WriteString("who,stamped,owed\n")
		for i := range 90 {
			fmt.Fprintf(&text, "c%d,2026-01-%02d,%d\n", i, 1+i%28, 20+i%7+500*max(0, min(1, bigSpenders-i)))
		}
		return apptest.CSV(text.String())
	}
	columns := orders.Columns{ID: "who", Time: "stamped", Value: "owed"}
	first := must(s.Customers.Upload(ctx, customers.DatasetUpload{File: log(30), Mapping: columns}))
	fitted := s.Segment(t, first.ID, cluster.Config{K: 2, Features: []string{"spend"}, NoChecks: true})
	l := &list{s, t, must(s.Segments.Freeze(ctx, fitted.ID, time.Time{}))}
	Same(t, "orders", must(s.Customers.Upload(ctx, customers.DatasetUpload{File: log(40), Replaces: first.ID})).Orders, 90)
	Same(t, "moves", must(s.Segments.Moves(ctx, l.latest().ID, 0, 0)).Counts, [][]int{{50, 10}, {0, 30}})
}
