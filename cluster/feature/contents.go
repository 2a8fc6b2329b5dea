package feature

import (
	"context"
	"hash/crc32"
	"math"
	"slices"

	"seglift/base/parallel"
	"seglift/table"
)

// contents is what one pass tells about a column.
type contents struct {
	*table.Column
	filled    int
	distinct  int // for numbers, counted no further than just past maxLevels
	low, high float64
	whole     bool   // text, or integers only
	counting  bool   // the numbers are those of a run such as 1 to n, in any order
	inTest    string // what part it has in a test, if any
}

func inspectAll(columns []*table.Column) []contents {
	all := make([]contents, len(columns))
	_ = parallel.Each(context.Background(), len(all), func(i int) error { // fails only when its context ends
		all[i] = inspect(columns[i])
		return nil
	})
	inTest := testColumns(all)
	for i, column := range columns {
		all[i].inTest = inTest[column]
	}
	return all
}

func inspect(column *table.Column) contents {
	c := contents{Column: column, whole: true}
	if column.Kind == table.Text {
		c.distinct = column.Levels.Len()
		for _, code := range column.Codes {
			if code >= 0 {
				c.filled++
			}
		}
		return c
	}
	c.filled, c.low, c.high = extent(column.Numbers)
	c.whole = !slices.ContainsFunc(column.Numbers, func(x float64) bool { return x != math.Trunc(x) && !math.IsNaN(x) })
	c.distinct = countDistinct(column.Numbers, maxLevels+1)
	c.counting = c.whole && c.filled == c.Len() && c.high-c.low+1 == float64(c.filled) && !c.repeats()
	return c
}

// extent counts the numbers that are not missing, and finds their range.
func extent(numbers []float64) (filled int, low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, x := range numbers {
		if !math.IsNaN(x) {
			filled++
		}
		if x < low {
			low = x
		}
		if x > high {
			high = x
		}
	}
	return filled, low, high
}

func countDistinct(numbers []float64, atMost int) int {
	var seen []float64
	for _, x := range numbers {
		if !math.IsNaN(x) && !slices.Contains(seen, x) {
			if seen = append(seen, x); len(seen) == atMost {
				break
			}
		}
	}
	return len(seen)
}

// repeats reports whether a whole number occurs twice in a column that is as long as its range.
func (c contents) repeats() bool {
	seen := make([]bool, c.Len())
	for _, x := range c.Numbers {
		if seen[int(x-c.low)] {
			return true
		}
		seen[int(x-c.low)] = true
	}
	return false
}

func (c contents) allDiffer() bool {
	if c.Kind == table.Text {
		return c.distinct == c.filled
	}
	return c.counting || c.whole && c.distinct > maxLevels && c.high-c.low+1 >= float64(c.filled) && idHeader.MatchString(Words(c.Name))
}

func (c contents) binary() bool {
	return c.Kind == table.Flag || c.Kind == table.Number && c.whole && c.low >= 0 && c.high <= 1
}

// mostLevels reports whether over half of the levels are such. Of many it tries about a hundred, picked by their own text.
func (c contents) mostLevels(such func(string) bool) bool {
	tried, found, every := 0, 0, uint32(max(c.distinct/100, 1))
	for i := range c.distinct {
		if crc32.ChecksumIEEE(c.Levels.Bytes(i))%every != 0 {
			continue
		}
		tried++
		if such(c.Levels.At(i)) {
			found++
		}
	}
	return 2*found > tried
}
