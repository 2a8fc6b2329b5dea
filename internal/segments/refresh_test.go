package segments_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"seglift/base/problem"
	"seglift/cluster"
	"seglift/cluster/feature"
	"seglift/internal/app/apptest"
	. "seglift/internal/app/shoptest"
	"seglift/internal/customers"
	"seglift/internal/segments"
	"seglift/storage"
	"seglift/table/orders"
	"seglift/table/tablefile"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func refused(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || problem.KindOf(err) == problem.Internal || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want a refusal with %q", err, want)
	}
}

// tiers returns the customers c<from> to c<to-1>. Those below gold are gold, and spend more.
func tiers(from, to, gold int) string {
	var text strings.Builder
	text.WriteString("customer_id,tier,spend,visits\n")
	for i := from; i < to; i++ {
		tier, spend, visits := "basic", 100, 10
		if i < gold {
			tier, spend, visits = "gold", 400, 30
		}
		fmt.Fprintf(&text, "c%d,%s,%d.5,%d\n", i, tier, spend+i*7%31, visits+i%5)
	}
	return text.String()
}

// list is 300 customers, of whom 100 are gold, with frozen segments.
type list struct {
	*apptest.Service
	t        *testing.T
	original *segments.Segmentation
}

var byTier = cluster.Config{SegmentColumn: "tier"}

func newList(t *testing.T, config cluster.Config) *list {
	t.Parallel()
	s := apptest.New(t)
	return &list{s, t, s.FreezeCSV(t, tiers(0, 300, 100), config)}
}

func (l *list) replace(text string, confirmed bool) (*customers.DatasetDetail, error) {
	upload := customers.DatasetUpload{File: apptest.CSV(text), Replaces: l.original.DatasetID, Confirmed: confirmed}
	return l.Customers.Upload(l.t.Context(), upload)
}

func (l *list) latest() *segments.Segmentation {
	return must(l.Segments.Get(l.t.Context(), must(l.Segments.Latest(l.t.Context(), l.original.ID)).SegmentationID))
}

func (l *list) epoch() int64 { return must(l.DB.Epoch(l.t.Context(), storage.ServingEpoch)) }

func sizes(s *segments.Segmentation) (sizes []int) {
	for _, segment := range s.Result.Segments {
		sizes = append(sizes, segment.Size)
	}
	return sizes
}

func TestANewVersionIsScoredByTheFrozenModel(t *testing.T) {
	for name, config := range map[string]cluster.Config{"column": byTier, "k-means": {K: 2}, "tree": {K: 2, Method: "ward"}} {
		t.Run(name, func(t *testing.T) {
			l, ctx := newList(t, config), t.Context()
			before := l.epoch()
			second := must(l.replace(tiers(10, 320, 250), false))
			latest := l.latest()
			Same(t, "names", latest.Result.Names(), l.original.Result.Names())
			Same(t, "sizes", sizes(latest), []int{70, 240})
			Same(t, "its dataset", latest.DatasetID, second.ID)
			Same(t, "frozen customers", must(l.Segments.Frozen(ctx, latest.ID)).IDs.Len(), 310)
			Same(t, "the original's sizes", sizes(must(l.Segments.Get(ctx, l.original.ID))), []int{200, 100})
			Same(t, "the epoch rose", l.epoch() > before, true)

			third := must(l.replace(tiers(10, 330, 250), false))
			Same(t, "version", third.Version, 3)
			Same(t, "history", len(must(l.Segments.History(ctx, latest.ID))), 3)
			Same(t, "lists", must(l.Customers.Datasets(ctx)), []customers.Dataset{third.Dataset})
			listed := must(l.Segments.List(ctx, ""))
			if len(listed) != 1 || listed[0].DatasetID != third.ID {
				t.Errorf("listed %+v, want the third version alone", listed)
			}
		})
	}
}

func TestABadVersionChangesNothing(t *testing.T) {
	l := newList(t, cluster.Config{K: 2, Features: []string{"spend", "visits"}, NoChecks: true})
	must(l.Segments.Freeze(t.Context(), l.Segment(t, l.original.DatasetID, byTier).ID, time.Time{}))
	whole, before := tiers(0, 300, 100), l.epoch()
	for want, text := range map[string]string{
		`needs the feature "spend"`:        strings.Replace(whole, "spend", "outlay", 1),
		"needs ids":                        "tier,spend,visits\ngold,400.5,30\ngold,400.5,30\n",
		"lacks 150 of the 300 customers":   tiers(0, 150, 100),
		"lacks 300 of the 300 customers":   tiers(1000, 1300, 100),
		"has no segment for 200 customers": strings.ReplaceAll(whole, "basic", "standard"),
		`"tier" is blank for 200`:          strings.ReplaceAll(whole, "basic", ""),
	} {
		_, err := l.replace(text, false)
		refused(t, err, want)
	}
	Same(t, "versions", len(must(l.Customers.Versions(t.Context(), l.original.DatasetID))), 1)
	Same(t, "latest", l.latest().ID, l.original.ID)
	Same(t, "epoch", l.epoch(), before)
}

func TestAQuestionedVersionCanBeConfirmedAndTakenBack(t *testing.T) {
	l, ctx := newList(t, byTier), t.Context()
	_, err := l.Customers.TakeBack(ctx, l.original.DatasetID)
	refused(t, err, "no earlier version")

	half := must(l.replace(tiers(0, 150, 100), true))
	Same(t, "sizes", sizes(l.latest()), []int{50, 100})
	_, err = l.Customers.TakeBack(ctx, l.original.DatasetID)
	refused(t, err, "only the current version")

	before := l.epoch()
	Same(t, "current again", must(l.Customers.TakeBack(ctx, half.ID)).ID, l.original.DatasetID)
	Same(t, "latest", l.latest().ID, l.original.ID)
	Same(t, "the epoch rose", l.epoch() > before, true)
	Same(t, "on record", must(l.Segments.History(ctx, l.original.ID))[1].TakenBackAt != nil, true)
	Same(t, "next version", must(l.replace(tiers(0, 310, 100), false)).Version, 3)
}

func TestFreezingCatchesUpWithTheList(t *testing.T) {
	l, ctx := newList(t, byTier), t.Context()
	bySpend := l.Segment(t, l.original.DatasetID, cluster.Config{K: 2, Features: []string{"spend"}, NoChecks: true})
	byVisits := l.Segment(t, l.original.DatasetID, cluster.Config{K: 2, Features: []string{"visits"}, NoChecks: true})
	withoutVisits := strings.Replace(tiers(0, 320, 100), "visits", "calls", 1)
	must(l.replace(withoutVisits, false))

	must(l.Segments.Freeze(ctx, bySpend.ID, time.Time{}))
	Same(t, "version", must(l.Segments.Latest(ctx, bySpend.ID)).Version, 2)
	Same(t, "left behind", must(l.Segments.Freeze(ctx, byVisits.ID, time.Time{})).LeftBehind, true)
	_, err := l.Segments.Follow(ctx, byVisits.ID, true)
	refused(t, err, `"visits"`)

	must(l.Segments.Follow(ctx, bySpend.ID, false))
	must(l.replace(strings.Replace(tiers(0, 320, 100), "spend", "outlay", 1), false))
	Same(t, "version after stopping", must(l.Segments.Latest(ctx, bySpend.ID)).Version, 2)
	must(l.Segments.Follow(ctx, byVisits.ID, true))
	Same(t, "version after following again", must(l.Segments.Latest(ctx, byVisits.ID)).Version, 3)
}

func TestAVersionIsReadAsTheOneBefore(t *testing.T) {
	t.Parallel()
	s, ctx := apptest.New(t), t.Context()
	first := must(s.Customers.Upload(ctx, customers.DatasetUpload{
		File: apptest.CSV("id,card,joined,area,size\n1,a,03/04/2020,N1,1\n2,b,04/05/2020,20,2\n3,c,04/05/2020,N1,2\n"), Name: "Members",
		Mapping: orders.Columns{ID: "card"}, Options: tablefile.Options{DateOrder: "dmy"},
	}))
	must(s.Customers.CorrectRoles(ctx, first.ID, []feature.Choice{{Column: "size", Role: feature.Category}}))
	next := must(s.Customers.Upload(ctx, customers.DatasetUpload{
		File: apptest.CSV("id,card,joined,area,size\n7,a,03/04/2020,10,1\n8,b,04/05/2020,20,2\n9,c,04/05/2020,20,2\n"), Replaces: first.ID,
	}))
	Same(t, "name", next.Name, "Members")
	Same(t, "first row", next.Preview[0], []string{"a", "7", "2020-04-03", "10", "1"})
	Same(t, "kind of area", next.Columns[2].Kind, first.Columns[2].Kind)
	Same(t, "role of size", next.Columns[3].Role, feature.Category)
}

func TestVersionsThatRaceAreWholeOrRefused(t *testing.T) {
	l := newList(t, byTier)
	var uploads sync.WaitGroup
	for i := range 6 {
		replica := &list{l.Replica(t), t, l.original}
		uploads.Go(func() {
			if _, err := replica.replace(tiers(0, 301+i, 100), false); err != nil {
				refused(t, err, "just now")
			}
		})
	}
	uploads.Wait()
	versions := must(l.Customers.Versions(t.Context(), l.original.DatasetID))
	Same(t, "refreshes", len(must(l.Segments.History(t.Context(), l.original.ID))), len(versions))
	Same(t, "latest", l.latest().DatasetID, versions[0].ID)
}

func TestErasureAndDeletionReachEveryVersion(t *testing.T) {
	l, ctx := newList(t, cluster.Config{K: 2, Method: "ward"}), t.Context()
	second := must(l.replace(tiers(5, 300, 100), false))
	must(l.Forget(ctx, []string{"c7"}))
	Same(t, "erased id", must(l.Segments.Frozen(ctx, l.latest().ID)).IDs.At(2), "")

	refused(t, l.Customers.Delete(ctx, l.original.DatasetID), "delete the other versions first")
	Same(t, "deleting the second", l.Customers.Delete(ctx, second.ID), nil)
	Same(t, "latest", l.latest().ID, l.original.ID)
}

// BenchmarkRefresh times a new version of a million customers, from its CSV to the commit.
func BenchmarkRefresh(b *testing.B) {
	s, text := apptest.New(b), apptest.CustomersCSV(1_000_000)
	original := s.FreezeCSV(b, text, cluster.Config{K: 2, NoChecks: true})
	for b.Loop() {
		must(s.Customers.Upload(b.Context(), customers.DatasetUpload{File: apptest.CSV(text), Replaces: original.DatasetID}))
	}
}
