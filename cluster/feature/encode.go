package feature

import (
	"context"
	"math"
	"slices"
	"time"

	"seglift/base/parallel"
	"seglift/base/problem"
	"seglift/cluster/space"
	"seglift/table"
)

// Bound is an encoder together with the table that it reads.
type Bound struct {
	*Encoder
	Values []*Values // by feature
	// AsOf is the time that dates are counted back from, and Latest the last of them. Both may be zero without date features.
	AsOf   time.Time
	Latest Activity
}

// Activity is a date in a column.
type Activity struct {
	Column string    `json:"column"`
	Time   time.Time `json:"time"`
}

// Bind finds the encoder's columns in t. A zero asOf stands for the latest date among the features, or for earliest if that is later.
func (e *Encoder) Bind(t *table.Table, asOf, earliest time.Time) (*Bound, error) {
	columns := make([]*table.Column, len(e.Features))
	b := &Bound{Encoder: e, Values: make([]*Values, len(e.Features))}
	for i, f := range e.Features {
		var err error
		if columns[i], err = t.Require(f.Column); err != nil {
			return nil, problem.Invalid.Errorf("the model needs the feature %q: %v", f.Column, err)
		}
		if f.Role == Date {
			b.Latest.include(columns[i])
		}
	}
	b.AsOf = asOf
	if asOf.IsZero() {
		b.AsOf = slices.MaxFunc([]time.Time{earliest, b.Latest.Time}, time.Time.Compare)
	}
	for i := range e.Features {
		var err error
		if b.Values[i], err = e.Features[i].read(columns[i], b.AsOf); err != nil {
			return nil, err
		}
	}
	return b, nil
}

// include moves the activity on to the column's last date, if that is later.
func (a *Activity) include(column *table.Column) {
	last := math.Inf(-1)
	for _, seconds := range column.Numbers {
		if seconds > last {
			last = seconds
		}
	}
	if at := time.Unix(int64(last), 0).UTC(); column.Kind == table.Date && !math.IsInf(last, 0) && (a.Column == "" || at.After(a.Time)) {
		*a = Activity{column.Name, at}
	}
}

// Reweighted returns b with the categorical block's weight multiplied by factor.
func (b *Bound) Reweighted(factor float64) *Bound {
	encoder, changed := *b.Encoder, *b
	encoder.CategoryWeight *= factor
	changed.Encoder = &encoder
	return &changed
}

// AsNumbers returns b with every category one-hot, for drawing.
func (b *Bound) AsNumbers() *Bound {
	numbers := b.Reweighted(1)
	numbers.Layout = OneHot
	return numbers
}

// blockRows is how many rows are handled at a time: few enough to stay in the cache.
const blockRows = 4096

// Encode returns the given rows of the table as a matrix, which remembers their numbers.
// It takes one feature at a time, since the rows are scattered and one column stays in the processor's cache.
func (b *Bound) Encode(ctx context.Context, rows []int32) (*space.Matrix, error) {
	s, spans := b.Space()
	x := space.New(s, len(rows))
	x.SetOrigins(rows)
	for i, span := range spans {
		err := parallel.Blocks(ctx, len(rows), 4*blockRows, func(_, lo, hi int) {
			for first, values := range b.Values[i].Runs(rows[lo:hi]) {
				b.Features[i].write(values, span, x, lo+first)
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return x, nil
}

// write encodes a run of the feature's values into x, from the given row on.
func (f *Feature) write(values []float64, span Span, x *space.Matrix, first int) {
	if f.Role != Category || span.matched {
		var cells [runRows]float32
		f.encode(values, span, cells[:])
		x.SetColumn(span.First, first, cells[:len(values)])
		return
	}
	for i, level := range values {
		if level >= 0 {
			x.Set(first+i, span.First+int(level), float32(span.factor))
		}
	}
}

// farthest bounds an encoded value, so that squares of them stay within float32.
const farthest = 1e14

// encode fills the cells of a feature that takes one column, and overwrites the values.
func (f *Feature) encode(values []float64, span Span, cells []float32) {
	if f.Role != Category {
		f.shapeAll(values)
	}
	switch {
	case f.Role == Category:
		for j, level := range values {
			cells[j] = float32(level)
		}
	case span.matched:
		for j, x := range values {
			band, _ := slices.BinarySearch(f.Bands, x)
			cells[j] = float32(band)
		}
	default:
		centre, factor := f.Centre, span.factor/f.Scale
		for j, x := range values {
			if x = (x - centre) * factor; x > farthest {
				x = farthest
			} else if x < -farthest {
				x = -farthest
			}
			cells[j] = float32(x)
		}
	}
}

// Shape fills in a missing number and takes its log if need be.
func (f *Feature) Shape(x float64) float64 {
	if math.IsNaN(x) {
		x = f.Fill
	}
	if f.Log {
		return signedLog(x)
	}
	return x
}

// shapeAll applies [Feature.Shape] in place. A loop that may call the logarithm is slow even when it never does, so
// the loops over many rows shape them first.
func (f *Feature) shapeAll(values []float64) {
	for i, x := range values {
		if f.Log || math.IsNaN(x) {
			values[i] = f.Shape(x)
		}
	}
}

// signedLog is log(1+x), mirrored for the negative numbers that later data may bring.
func signedLog(x float64) float64 {
	return math.Copysign(math.Log1p(math.Abs(x)), x)
}

// EachChunk encodes the rows a few megabytes at a time.
func (b *Bound) EachChunk(ctx context.Context, rows []int32, use func(rows []int32, x *space.Matrix) error) error {
	const chunkCells = 1 << 22
	s, _ := b.Space()
	for chunk := range slices.Chunk(rows, chunkCells/s.Columns()) {
		x, err := b.Encode(ctx, chunk)
		if err == nil {
			err = use(chunk, x)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
