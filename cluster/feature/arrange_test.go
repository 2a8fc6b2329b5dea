package feature_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"seglift/cluster/feature"
	"seglift/cluster/space"
)

func TestSortByKeyAgreesWithAPlainSort(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, draw := range map[string]func(int) uint64{
		"spread":  func(int) uint64 { return random.Uint64() },
		"small":   func(int) uint64 { return random.Uint64N(1000) },
		"the top": func(int) uint64 { return math.MaxUint64 - random.Uint64N(3) },
	} {
		for _, n := range []int{0, 1, 2, 4095, 4096, 4097, 40_000} {
			keys, rows := generate(n, draw), generate(n, func(i int) int32 { return int32(2 * i) })
			sorted, err := feature.SortByKey(t.Context(), rows, keys)
			inOrder := slices.IsSortedFunc(sorted, func(a, b int32) int { return cmp.Compare(keys[a/2], keys[b/2]) })
			if err != nil || !inOrder || !slices.Equal(slices.Sorted(slices.Values(sorted)), rows) {
				t.Errorf("%d %s keys: in order is %t, with %v", n, name, inOrder, err)
			}
		}
	}
}

func TestManyRowsAreEncodedAsEachIsAlone(t *testing.T) {
	const n = 20_001
	random := rand.New(rand.NewPCG(3, 4))
	fitted, _ := encode(t, feature.Options{},
		numbers("spend", generate(n, func(int) float64 { return random.NormFloat64() })...),
		texts("plan", generate(n, func(int) string { return "plan " + strconv.Itoa(random.IntN(4)) })...))
	rows := space.AllRows(n)
	random.Shuffle(n, func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	all, err := fitted.Encode(t.Context(), rows)
	if err != nil {
		t.Fatal(err)
	}
	for i := range rows {
		alone, err := fitted.Encode(t.Context(), rows[i:i+1])
		for j := range all.Columns() {
			if err != nil || alone.At(0, j) != all.At(i, j) {
				t.Fatalf("row %d differs in column %d, with %v", i, j, err)
			}
		}
	}
}
