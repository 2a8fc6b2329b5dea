package policy

import "slices"

// Surface is a function of a customer's bins: a constant, plus a table's entry for each of its terms.
type Surface struct {
	Constant float64 `json:"constant"`
	Terms    []Term  `json:"terms,omitempty"`
}

// Term is a table over one axis or two. With two, the entry for bins a and b is at a*MaxBins + b.
type Term struct {
	Axes   []int     `json:"axes"`
	Values []float32 `json:"values"`
}

// Add adds a multiple of another surface.
func (s *Surface) Add(other Surface, factor float64) {
	s.Constant += factor * other.Constant
	for _, term := range other.Terms {
		i := slices.IndexFunc(s.Terms, func(own Term) bool { return slices.Equal(own.Axes, term.Axes) })
		if i < 0 {
			i, s.Terms = len(s.Terms), append(s.Terms, Term{Axes: term.Axes, Values: make([]float32, len(term.Values))})
		}
		for bin, value := range term.Values {
			s.Terms[i].Values[bin] += float32(factor) * value
		}
	}
}

// At returns the surface's value for each customer.
func (s *Surface) At(grid Grid) []float32 {
	values := slices.Repeat([]float32{float32(s.Constant)}, grid.Len())
	for _, term := range s.Terms {
		first := grid[term.Axes[0]][:len(values)]
		if len(term.Axes) == 1 {
			for i, bin := range first {
				values[i] += term.Values[bin]
			}
			continue
		}
		second := grid[term.Axes[1]][:len(values)]
		for i, bin := range first {
			values[i] += term.Values[int(bin)*MaxBins+int(second[i])]
		}
	}
	return values
}

// fits reports whether every term has a whole table over axes that exist.
func (s *Surface) fits(axes int) bool {
	return !slices.ContainsFunc(s.Terms, func(t Term) bool {
		whole := len(t.Axes) == 1 && len(t.Values) == MaxBins || len(t.Axes) == 2 && len(t.Values) == MaxBins*MaxBins
		return !whole || slices.Min(t.Axes) < 0 || slices.Max(t.Axes) >= axes
	})
}
