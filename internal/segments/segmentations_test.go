package segments_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"seglift/base/problem"
	"seglift/cluster"
	"seglift/internal/app/apptest"
	. "seglift/internal/app/shoptest"
	"seglift/internal/segments"
	"seglift/storage"
	"seglift/storage/storagetest"
)

func segmentSizes(s *segments.Segmentation) map[string]int {
	sizes := map[string]int{}
	for _, segment := range s.Result.Segments {
		sizes[segment.Name] = segment.Size
	}
	return sizes
}

func TestSegmentsSurviveStorageAndScoreTheirOwnCustomers(t *testing.T) {
	t.Parallel()
	s, ctx := apptest.New(t), t.Context()
	const customers = storage.ChunkRows + 8 // divisible by three, and in two chunks
	frozen := s.FrozenSegments(t, customers)
	if sizes := segmentSizes(frozen); sizes["s2"] != customers/3 || frozen.FrozenAt == nil || frozen.Digest == "" {
		t.Errorf("sizes %v, frozen at %v", sizes, frozen.FrozenAt)
	}
	replica := s.Replica(t)
	members, err := replica.Segments.Members(ctx, frozen.ID)
	NoError(t, err)
	scored, err := replica.Segments.Score(ctx, frozen.ID, frozen.DatasetID, false)
	NoError(t, err)
	if !slices.Equal(members.Labels, scored.Labels) || members.IDs.At(customers-3) != "c65541" || members.Labels[customers-3] != 1 {
		t.Error("the stored segments differ from the model's")
	}
}

func TestImpossibleRequestsAreRefused(t *testing.T) {
	t.Parallel()
	s, ctx := apptest.New(t), t.Context()
	small, large := s.UploadCSV(t, apptest.CustomersCSV(5)), s.UploadCSV(t, apptest.CustomersCSV(storage.ChunkRows+1))
	unknownFeature := cluster.Config{K: 2, Features: []string{"age"}}
	_, err := s.Segments.Start(ctx, segments.Request{DatasetID: small.ID, Config: unknownFeature})
	WantRefusal(t, err, problem.Invalid, `"age"`)
	_, err = s.Segments.Start(ctx, segments.Request{DatasetID: "ds_typo"})
	WantRefusal(t, err, problem.NotFound, "no dataset")

	started, err := s.Segments.Start(ctx, segments.Request{DatasetID: large.ID, Config: unknownFeature})
	NoError(t, err)
	if failed := s.Await(t, started.ID); failed.Status != segments.StatusFailed || !strings.Contains(failed.Failure, `"age"`) {
		t.Errorf("got %s: %s", failed.Status, failed.Failure)
	}
	_, err = s.Segments.Freeze(ctx, started.ID, time.Time{})
	WantRefusal(t, err, problem.Conflict, "failed")
	NoError(t, s.Segments.Delete(ctx, started.ID))
}

func TestQueuedFitsSurviveARestartUnlessCancelled(t *testing.T) {
	t.Parallel()
	s, ctx := apptest.New(t), t.Context()
	request := segments.Request{DatasetID: s.UploadCSV(t, apptest.CustomersCSV(60)).ID, Config: cluster.Config{K: 2, NoChecks: true}}
	s.Close()
	cancelled, err := s.Segments.Start(ctx, request)
	NoError(t, err)
	kept, err := s.Segments.Start(ctx, request)
	NoError(t, err)
	if kept.Progress.Stage != "Waiting to start" {
		t.Errorf("progress is %+v", kept.Progress)
	}
	_, err = s.Segments.Cancel(ctx, cancelled.ID)
	NoError(t, err)

	restarted := s.Replica(t)
	if first, second := restarted.Await(t, kept.ID), restarted.Await(t, cancelled.ID); first.Status != segments.StatusReady ||
		second.Status != segments.StatusCancelled {
		t.Errorf("got %s and %s", first.Status, second.Status)
	}
}

func TestRenameMergeCutAndCompare(t *testing.T) {
	t.Parallel()
	s, ctx := apptest.New(t), t.Context()
	tree := s.Segment(t, s.UploadCSV(t, apptest.CustomersCSV(90)).ID, cluster.Config{Method: "ward", K: 4, NoChecks: true})

	renamed, err := s.Segments.Rename(ctx, tree.ID, map[string]string{"s1": "Regulars"})
	NoError(t, err)
	before := segmentSizes(renamed)
	merged, err := s.Segments.Merge(ctx, tree.ID, []string{"Regulars", "s2"}, "Most")
	NoError(t, err)
	if after := segmentSizes(s.Await(t, merged.ID)); len(after) != 3 || after["Most"] != before["Regulars"]+before["s2"] {
		t.Errorf("merging %v gave %v", before, after)
	}
	_, err = s.Segments.Merge(ctx, tree.ID, []string{"s1", "s2"}, "")
	WantRefusal(t, err, problem.Invalid, `no segment "s1"`)

	cut, err := s.Segments.CutTree(ctx, tree.ID, 2, 0)
	NoError(t, err)
	if sizes := segmentSizes(s.Await(t, cut.ID)); sizes["Regulars"] != 60 || sizes["s2"] != 30 {
		t.Errorf("the cut gave %v", sizes)
	}
	lines := strings.Split(strings.TrimSpace(apptest.CustomersCSV(120)), "\n")
	slices.Reverse(lines[1:])
	other := s.FreezeCSV(t, strings.Join(lines, "\n"), cluster.Config{K: 2, NoChecks: true})
	comparison, err := s.Segments.Compare(ctx, cut.ID, other.ID)
	NoError(t, err)
	if comparison.ARI != 1 || comparison.Counts[0][0] != 60 {
		t.Errorf("got %+v", comparison)
	}
	_, err = s.Segments.CutTree(ctx, other.ID, 3, 0)
	WantRefusal(t, err, problem.Conflict, "no tree")
}

func TestFrozenSegmentsCannotChange(t *testing.T) {
	t.Parallel()
	s, ctx := apptest.New(t), t.Context()
	frozen := s.FreezeCSV(t, "customer_id,tier\na,gold\nb,silver\nc,gold\n", cluster.Config{SegmentColumn: "tier"})
	again, err := s.Segments.Freeze(ctx, frozen.ID, time.Time{})
	NoError(t, err)
	if segmentSizes(again)["gold"] != 2 || again.Digest != frozen.Digest || !again.FrozenAt.Equal(*frozen.FrozenAt) {
		t.Errorf("got %+v", again)
	}
	_, err = s.Segments.Rename(ctx, frozen.ID, map[string]string{"gold": "platinum"})
	WantRefusal(t, err, problem.Conflict, "frozen")
	_, err = s.Segments.Freeze(ctx, frozen.ID, frozen.AsOf.Add(-time.Hour))
	WantRefusal(t, err, problem.Conflict, "already frozen")
	for _, statement := range []string{
		"UPDATE segmentations SET frozen_at = NULL",
		"UPDATE segmentations SET blob_id = seal_id",
		"DELETE FROM segmentations",
		"UPDATE datasets SET customers = 2",
		"DELETE FROM chunks WHERE part = 'labels'",
		"DELETE FROM blobs",
	} {
		if _, err := storagetest.SQL(t, s.Location).Exec(statement); err == nil {
			t.Errorf("the database allowed %s", statement)
		}
	}
}

func TestAsOfRules(t *testing.T) {
	t.Parallel()
	s, ctx := apptest.New(t), t.Context()
	Day := func(month time.Month) time.Time { return time.Date(2025, month, 1, 0, 0, 0, 0, time.UTC) }
	dataset := s.UploadCSV(t, "customer_id,spend,last_order\na,1,2025-01-15\nb,2,2025-01-20\nc,30,2025-03-15\nd,31,2025-03-20\n")
	fit := func(asOf time.Time, features ...string) string {
		return s.Segment(t, dataset.ID, cluster.Config{K: 2, NoChecks: true, AsOf: asOf, Features: features}).ID
	}
	_, err := s.Segments.Start(ctx, segments.Request{DatasetID: dataset.ID, Config: cluster.Config{K: 2, AsOf: Day(time.March)}})
	WantRefusal(t, err, problem.Invalid, `"last_order" has a date`)
	fit(Day(time.March), "spend")
	_, err = s.Segments.Freeze(ctx, fit(Day(time.April), "spend", "last_order"), Day(time.March))
	WantRefusal(t, err, problem.Invalid, "after the as-of time")
	_, err = s.Segments.Freeze(ctx, fit(Day(time.April), "spend", "last_order"), Day(time.May))
	WantRefusal(t, err, problem.Invalid, "counted in days before")

	frozen, err := s.Segments.Freeze(ctx, fit(time.Time{}, "spend"), Day(time.February))
	NoError(t, err)
	if !frozen.AsOf.Equal(Day(time.February)) {
		t.Errorf("frozen as of %v", frozen.AsOf)
	}
}
