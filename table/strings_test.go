package table

import (
	"slices"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"
)

func TestStringsBehaveAsASlice(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOf(rapid.StringN(0, 3, -1)).Draw(t, "values")
		cut := rapid.IntRange(0, len(values)).Draw(t, "cut")
		s := StringsOf(values...)
		head := s.Slice(0, cut)
		head.Append("must not reach the tail")
		if diff := cmp.Diff(values, slices.Collect(Concat(head.Slice(0, cut), new(Strings), s.Slice(cut, s.Len())).All()), cmpopts.EquateEmpty()); diff != "" {
			t.Fatal(diff)
		}
	})
}

func agreeWithAMap(t interface{ Fatalf(string, ...any) }, values []string) {
	ids := StringsOf(values...)
	first := map[string]int{}
	var repeats []Repeat
	for row, value := range values {
		if earlier, seen := first[value]; seen {
			repeats = append(repeats, Repeat{row, earlier})
		} else if value != "" {
			first[value] = row
		}
	}
	n := len(values)
	head := NewIndex(ids.Slice(0, n*4/5))
	grown := head.Clone()
	grown.Add(ids.Slice(n*4/5, n*9/10))
	grown.Add(ids.Slice(n*9/10, n))
	if slices.Max(head.Rows(Concat(ids, StringsOf("")))) >= int32(n*4/5) || head.IDs().Len() != n*4/5 {
		t.Fatalf("adding to a clone changed its original")
	}
	sought := Concat(ids, StringsOf("absent", ""), ids.Slice(n/2, n), ids.Slice(0, n/3))
	for _, index := range []*Index{NewIndex(ids), grown} {
		if !slices.Equal(index.Repeats(), repeats) {
			t.Fatalf("%d repeats, want %d", len(index.Repeats()), len(repeats))
		}
		for i, row := range index.Rows(sought) {
			want, ok := first[sought.At(i)]
			if found, _ := index.Find(sought.At(i)); ok && int(row) != want || !ok && row != -1 || found != int(row) {
				t.Fatalf("%q is at %d and %d, want %d, %v", sought.At(i), row, found, want, ok)
			}
		}
	}
	numbers, distinct := Distinct(ids)
	if distinct.Len() != len(first) || !slices.Equal(slices.Collect(distinct.Take(numbers).All()), values) {
		t.Fatalf("%d distinct values, want %d", distinct.Len(), len(first))
	}
}

func TestIndexAgreesWithAMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		agreeWithAMap(t, rapid.SliceOf(rapid.StringMatching(`(aaaaaaa)?[ab\x00]{0,3}(aaaaaaaa)?`)).Draw(t, "values"))
	})
	many := make([]string, 200_000)
	for i := range many {
		many[i] = "customer-" + strconv.Itoa(i*i%150_001)
	}
	agreeWithAMap(t, many)
	for i := range many { // with no repeats, a join follows runs of rows
		many[i] = "customer-" + strconv.Itoa(i)
		if i%97 == 0 {
			many[i] = ""
		}
	}
	agreeWithAMap(t, many)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
