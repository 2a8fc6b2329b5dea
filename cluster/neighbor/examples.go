package neighbor

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"slices"
	"sync"

	"seglift/cluster/space"
)

// Up to this many examples, comparing with all of them is quicker than a search.
const fewExamples = 1024

// Examples are the labelled rows that a model keeps, to give a new row the label of the nearest.
// They save as JSON with each row's origin, so that one customer's row can be erased.
type Examples struct {
	rows   *space.Matrix
	labels []int32
	index  func() *Index
}

// NewExamples keeps the rows and their labels.
func NewExamples(rows *space.Matrix, labels []int32) *Examples {
	return &Examples{rows: rows, labels: labels, index: sync.OnceValue(func() *Index { return NewIndex(rows) })}
}

// Len returns the number of examples.
func (e *Examples) Len() int { return len(e.labels) }

// Example returns the [space.Matrix.Origin] and the label of the i-th example.
func (e *Examples) Example(i int) (origin int, label int32) { return e.rows.Origin(i), e.labels[i] }

// Classify gives each row of x the label of its nearest example, or [space.Noise] if none lies within the radius.
func (e *Examples) Classify(ctx context.Context, x *space.Matrix, radius float64) ([]int32, error) {
	if err := e.checkSpace(x.Space); err != nil {
		return nil, err
	}
	limit := x.ToCost(radius)
	labels, costs, err := e.nearest(ctx, x, limit)
	if err != nil {
		return nil, err
	}
	for i, example := range labels {
		labels[i] = space.Noise
		if costs[i] <= limit {
			labels[i] = e.labels[example]
		}
	}
	return labels, nil
}

func (e *Examples) nearest(ctx context.Context, x *space.Matrix, limit float32) ([]int32, []float32, error) {
	if e.Len() == 0 || e.Len() > fewExamples {
		return e.index().nearestWithin(ctx, x, 1, limit)
	}
	points := make([][]float32, e.Len())
	for i := range points {
		points[i] = e.rows.Row(i, nil)
	}
	return x.Nearest(ctx, points)
}

// Forget erases the example with the given [space.Matrix.Origin], and reports whether there was one.
func (e *Examples) Forget(origin int) bool {
	gone := 0
	for gone < e.Len() && e.rows.Origin(gone) != origin {
		gone++
	}
	if gone == e.Len() {
		return false
	}
	kept := make([]int32, 0, e.Len())
	for i := range e.Len() {
		if i != gone {
			kept = append(kept, int32(i))
		}
	}
	*e = *NewExamples(e.rows.Subset(kept), slices.Concat(e.labels[:gone], e.labels[gone+1:]))
	return true
}

// Validate refuses examples that are missing, of another space, or labelled outside 0 to labels-1.
func (e *Examples) Validate(s space.Space, labels int) error {
	if e == nil {
		return space.Damaged("its rows are missing")
	}
	if slices.ContainsFunc(e.labels, func(label int32) bool { return label < 0 || int(label) >= labels }) {
		return space.Damaged("one of its rows is in no segment")
	}
	return e.checkSpace(s)
}

func (e *Examples) checkSpace(s space.Space) error {
	if !s.Equal(e.rows.Space) {
		return space.Damaged("its rows do not match the features")
	}
	return nil
}

// savedExamples holds its columns as little-endian 32-bit values, which JSON writes in base64:
// a million rows as decimal numbers would take seconds.
type savedExamples struct {
	Space   space.Space `json:"space"`
	Origins []byte      `json:"origins"`
	Labels  []byte      `json:"labels"`
	Columns [][]byte    `json:"columns"`
}

// MarshalJSON implements [json.Marshaler].
func (e *Examples) MarshalJSON() ([]byte, error) {
	origins, column := make([]int32, e.Len()), make([]float32, e.Len())
	for i := range origins {
		origins[i] = int32(e.rows.Origin(i))
	}
	saved := savedExamples{Space: e.rows.Space, Origins: pack(origins), Labels: pack(e.labels)}
	for j := range e.rows.Columns() {
		e.rows.Column(j, 0, column)
		saved.Columns = append(saved.Columns, pack(column))
	}
	return json.Marshal(saved)
}

// UnmarshalJSON implements [json.Unmarshaler].
func (e *Examples) UnmarshalJSON(data []byte) error {
	var saved savedExamples
	if err := json.Unmarshal(data, &saved); err != nil {
		return err
	}
	ragged := slices.ContainsFunc(append(saved.Columns, saved.Origins), func(column []byte) bool { return len(column) != len(saved.Labels) })
	if ragged || saved.Space.Numbers < 0 || len(saved.Columns) != saved.Space.Columns() {
		return space.Damaged("its rows are incomplete")
	}
	labels := unpack[int32](saved.Labels)
	rows := space.New(saved.Space, len(labels))
	rows.SetOrigins(unpack[int32](saved.Origins))
	for j, packed := range saved.Columns {
		column := unpack[float32](packed)
		if err := space.ValidateValues(column); err != nil {
			return err
		}
		rows.SetColumn(j, 0, column)
	}
	*e = *NewExamples(rows, labels)
	return nil
}

func pack[T int32 | float32](values []T) []byte {
	packed, _ := binary.Append([]byte{}, binary.LittleEndian, values) // cannot fail for these types
	return packed
}

func unpack[T int32 | float32](packed []byte) []T {
	values := make([]T, len(packed)/4)
	_, _ = binary.Decode(packed, binary.LittleEndian, values) // cannot fail: packed is long enough
	return values
}
