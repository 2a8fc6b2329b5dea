package segmentation_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"seglift/cluster"
	"seglift/cluster/quality"
	"seglift/cluster/space"
	"seglift/table"

	"github.com/google/go-cmp/cmp"
)

func TestTheOrderOfRowsAndColumnsChangesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	continuum := numbers(draw(400, func() []float64 {
		return []float64{math.Floor(90 * random.ExpFloat64()), math.Floor(4 * random.ExpFloat64()), math.Exp(2 * random.NormFloat64())}
	}))
	continuum.Columns = append(continuum.Columns, randomPlans(random, 400))
	continuum.Columns[0].Numbers[5], continuum.Columns[1].Numbers[9] = math.NaN(), 1e9
	order := space.AllRows(continuum.Len())
	random.Shuffle(len(order), reflect.Swapper(order))
	shuffled := continuum.Take(order)
	shuffled.IDs = table.RowNumbers(len(order))
	slices.Reverse(shuffled.Columns)

	configs := []cluster.Config{{SegmentColumn: continuum.Columns[3].Name}, {Distance: "gower", K: 3, NoChecks: true}}
	for _, method := range cluster.Methods() {
		configs = append(configs, cluster.Config{Method: method.Name, Restarts: 1, NoChecks: method.Name != "kmeans"})
	}
	for _, config := range configs {
		first, second := fit(t, continuum, config), fit(t, shuffled, config)
		if !slices.Equal(quality.Pick(first.Labels, order), second.Labels) {
			t.Errorf("%+v: the segments have other members", config)
		}
		if diff := cmp.Diff(first.Result.Segments, second.Result.Segments); diff != "" {
			t.Errorf("%+v: %s", config, diff)
		}
	}
}

func TestALinkageCountsItsLeavesAsTheTableDoes(t *testing.T) {
	s := fit(t, csv(t, "x", "0", "50", "1", "60", "20"), cluster.Config{Method: "single", K: 2, Scale: "none", Plain: true})
	var linkage strings.Builder
	if err := s.Model.WriteLinkage(&linkage); err != nil {
		t.Fatal(err)
	}
	if want := "left,right,height,size\n0,2,1,2\n1,3,10,2\n4,5,19,3\n6,7,30,5\n"; linkage.String() != want {
		t.Errorf("got %q, want %q", linkage.String(), want)
	}
}

func TestDatesCountInWholeDays(t *testing.T) {
	customers := csv(t, "id,last_order", "a,2026-02-20 01:00", "b,2026-02-20 23:00", "c,2026-03-02 08:00", "d,2026-03-04 08:00")
	for _, hour := range []int{0, 11, 23} {
		r := fit(t, customers, cluster.Config{K: 4, AsOf: time.Date(2026, 3, 2, hour, 0, 0, 0, time.UTC)}).Result
		days := r.Profile[0].Values
		if r.K != 2 || min(*days[0], *days[1]) != 0 || max(*days[0], *days[1]) != 10 {
			t.Errorf("at %d o'clock, got %d segments, %v and %v days old", hour, r.K, *days[0], *days[1])
		}
	}
}
