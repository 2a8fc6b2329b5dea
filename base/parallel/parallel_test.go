package parallel_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"seglift/base/parallel"
)

func ExampleBlocks() {
	sums := make([]int, parallel.BlockCount(10, 4))
	err := parallel.Blocks(context.Background(), 10, 4, func(block, lo, hi int) {
		for i := lo; i < hi; i++ {
			sums[block] += i
		}
	})
	fmt.Println(sums, err)
	// Output: [6 22 17] <nil>
}

func TestEachReportsTheFirstFailure(t *testing.T) {
	for range 200 {
		err := parallel.Each(t.Context(), 100, func(i int) error {
			if i >= 7 {
				return fmt.Errorf("piece %d", i)
			}
			return nil
		})
		if err == nil || err.Error() != "piece 7" {
			t.Fatalf("got %v, want piece 7", err)
		}
	}
}

func TestEachStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	err := parallel.Each(ctx, 100, func(int) error { return errors.New("ran after cancellation") })
	if !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
}

func TestInOrderFinishesWhatItBeganAndNoMore(t *testing.T) {
	failure := errors.New("unreadable")
	for _, want := range []error{nil, failure, context.Canceled} {
		ctx, cancel := context.WithCancel(t.Context())
		var used []int
		err := parallel.InOrder(ctx, 5, func(i int) (int, error) {
			switch {
			case i == 3 && errors.Is(want, failure):
				return 0, failure
			case i == 3 && want != nil:
				cancel()
			}
			return 10 * i, nil
		}, func(_, item int) { used = append(used, item) })
		cancel()
		items := []int{0, 10, 20, 30, 40}
		if want != nil {
			items = items[:3]
		}
		if !errors.Is(err, want) || !slices.Equal(used, items) {
			t.Errorf("used %v and got %v, want %v and %v", used, err, items, want)
		}
	}
}
