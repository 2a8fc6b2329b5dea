package randomize

import (
	"context"

	"seglift/base/parallel"
	"seglift/table"
)

// Share is a standing share of all people, such as the global holdout. Someone is in it if their draw,
// as [Hash] makes it, is below the fraction.
type Share struct {
	Seed     string
	Fraction float64
}

// Has reports whether the person with this key is in the share. A blank key is nobody's.
func (s Share) Has(key string) bool { return s.has(newHasher(s.Seed), key) }

func (s Share) has(h hasher, key string) bool { return key != "" && h.fraction(key) < s.Fraction }

// Mark is [Share.Has] for many keys.
func (s Share) Mark(ctx context.Context, keys *table.Strings) ([]bool, error) {
	marks := make([]bool, keys.Len())
	return marks, parallel.Blocks(ctx, len(marks), blockRows, func(_, lo, hi int) {
		h := newHasher(s.Seed)
		for row := lo; row < hi; row++ {
			marks[row] = s.has(h, keys.At(row))
		}
	})
}
