package feature

import (
	"hash/crc32"
	"iter"
	"math"
	"slices"
	"strings"
	"time"

	"seglift/base/bulk"
	"seglift/base/human"
	"seglift/base/problem"
	"seglift/table"
)

const secondsPerDay = 24 * 60 * 60

// Values reads one feature of a table in its original units: the number, the days before the
// as-of time, the rank, or the index of a category's level. A missing number is NaN, and so is
// the rank of an unseen level. An unseen level of a category is "other" if there is one, or else -1.
type Values struct {
	Source *table.Column

	numbers []float64

	codes  []int32
	lookup []float64 // by code + 1, so that blank comes first
	unseen []bool    // likewise
	levels *table.Strings
}

// At returns the value in a row.
func (v *Values) At(row int32) float64 {
	if v.lookup != nil {
		return v.lookup[v.codes[row]+1]
	}
	return v.numbers[row]
}

// Gather returns the values in the given rows, reusing a buffer. For scattered rows it is far quicker than [Values.At]
// inside a longer loop, because the processor can wait for many of them at once.
func (v *Values) Gather(rows []int32, buffer []float64) []float64 {
	buffer = slices.Grow(buffer[:0], len(rows))[:len(rows)]
	if v.lookup != nil {
		lookup, codes := v.lookup, v.codes
		for i, row := range rows {
			buffer[i] = lookup[codes[row]+1]
		}
		return buffer
	}
	numbers := v.numbers
	for i, row := range rows {
		buffer[i] = numbers[row]
	}
	return buffer
}

// runRows is few enough rows for their values to stay in the processor's nearest cache.
const runRows = 512

// Runs yields the values in the given rows, as [Values.Gather] does, a run at a time and with the place of its first.
// Each run is overwritten by the next.
func (v *Values) Runs(rows []int32) iter.Seq2[int, []float64] {
	return func(yield func(int, []float64) bool) {
		var buffer [runRows]float64
		for first := 0; first < len(rows); first += runRows {
			if !yield(first, v.Gather(rows[first:min(first+runRows, len(rows))], buffer[:])) {
				return
			}
		}
	}
}

// read binds the feature to a column.
func (f *Feature) read(source *table.Column, asOf time.Time) (*Values, error) {
	column := source
	if column.Fault != "" && f.Kind != table.Text {
		return nil, problem.Invalid.Errorf("%s", column.Fault)
	}
	var err error
	if f.Role != Flag || column.Kind != table.Number { // 0 and 1 serve as they are
		if column, err = column.As(f.Kind); err != nil {
			return nil, err
		}
	}
	switch f.Role {
	case Category, Ordered:
		if column, err = column.As(table.Text); err != nil {
			return nil, err
		}
		values := f.readLevels(column)
		values.Source = source
		return values, nil
	case Date:
		return &Values{Source: source, numbers: f.daysBefore(asOf, column.Numbers)}, nil
	}
	return &Values{Source: source, numbers: column.Numbers}, nil
}

func (f *Feature) daysBefore(asOf time.Time, dates []float64) []float64 {
	days, now := bulk.Make[float64](len(dates)), float64(asOf.Unix())/secondsPerDay
	for row, seconds := range dates {
		if f.WholeDays {
			days[row] = max(math.Floor(now)-math.Floor(seconds/secondsPerDay), 0)
		} else {
			days[row] = now + -1.0/secondsPerDay*seconds
		}
	}
	return days
}

func (f *Feature) readLevels(column *table.Column) *Values {
	known := map[string]int{}
	for i, level := range f.Levels {
		known[table.Fold(level)] = i
	}
	fallback := -1.0
	switch {
	case f.Role == Ordered:
		fallback = math.NaN()
	case len(f.Rare) > 0:
		fallback = float64(len(f.Levels))
	}
	n := column.Levels.Len() + 1
	v := &Values{codes: column.Codes, levels: column.Levels, lookup: make([]float64, n), unseen: make([]bool, n)}
	for i := range n {
		level := table.Fold(levelAt(column.Levels, i))
		if index, ok := known[level]; ok {
			v.lookup[i] = float64(index)
			continue
		}
		_, rare := slices.BinarySearch(f.Rare, levelHash(level))
		v.lookup[i], v.unseen[i] = fallback, !rare && (level != "" || f.Role == Category)
	}
	return v
}

// levelAt returns the level with code i-1, which is "" for a blank.
func levelAt(levels *table.Strings, i int) string {
	if i == 0 {
		return ""
	}
	return strings.Clone(levels.At(i - 1))
}

func levelHash(folded string) uint32 { return crc32.ChecksumIEEE([]byte(folded)) }

// countCodes counts the rows at each code + 1.
func countCodes(codes []int32, levels int, rows []int32) []int {
	counts := make([]int, levels+1)
	for _, row := range rows {
		counts[codes[row]+1]++
	}
	return counts
}

// The codes of the notices that numbers are blank, and that a level is new.
const (
	MissingValues = "missing_values"
	UnseenLevel   = "unseen_level"
)

// Notices tells what the rows hold that the encoder had to make do with: levels that it has never seen, and missing numbers.
func (b *Bound) Notices(rows []int32) []problem.Warning {
	var notices []problem.Warning
	for i, v := range b.Values {
		f := &b.Features[i]
		if count, examples := v.unseenLevels(rows); count > 0 {
			notices = append(notices, problem.Warningf(UnseenLevel,
				"%q is %s for %s, which the model has not seen. They were scored on their other features; "+
					"segment again if such customers become common.",
				f.Column, human.List(examples, "or"), human.Quantity(count, "customer")))
		}
		if count := v.missing(rows); count > 0 && f.Role != Category {
			notices = append(notices, problem.Warningf(MissingValues,
				"%q is blank for %s, who were given the usual value. Fill it in if it is known.", f.Column, human.Quantity(count, "customer")))
		}
	}
	return notices
}

func (v *Values) unseenLevels(rows []int32) (count int, examples []string) {
	const shown = 3
	if v.lookup == nil {
		return 0, nil
	}
	for i, n := range countCodes(v.codes, v.levels.Len(), rows) {
		if n == 0 || !v.unseen[i] {
			continue
		}
		count += n
		switch {
		case i == 0:
			examples = append(examples, "blank")
		case len(examples) < shown:
			examples = append(examples, `"`+levelAt(v.levels, i)+`"`)
		case len(examples) == shown:
			examples = append(examples, "the like")
		}
	}
	return count, examples
}

func (v *Values) missing(rows []int32) int {
	count := 0
	if numbers, codes := v.numbers, v.codes; v.lookup == nil {
		for _, row := range rows {
			if math.IsNaN(numbers[row]) {
				count++
			}
		}
	} else {
		for _, row := range rows {
			if codes[row] < 0 {
				count++
			}
		}
	}
	return count
}
