package space

import (
	"context"
	"slices"

	"seglift/base/bulk"
	"seglift/base/parallel"
	"seglift/cluster/internal/kernel"
)

const (
	tile = kernel.Tile
	// blockRows is how many rows a core takes at a time.
	blockRows = 128 * tile
)

// Matrix holds one float32 row per customer. Centre numbers in float64 before storing them.
// Any number of goroutines may read it, or write different cells of it.
type Matrix struct {
	Space
	rows    int
	data    []float32 // tiles of 64 rows, each stored column by column
	weights []float32 // nil when every row weighs 1
	origins []int32   // nil unless this is a subset
}

// New returns a matrix of zeros.
func New(s Space, rows int) *Matrix {
	return &Matrix{Space: s, rows: rows, data: bulk.Make[float32](kernel.Padded(rows) * s.Columns())}
}

// FromRows returns a matrix that holds a copy of the rows.
func FromRows(s Space, rows [][]float32) *Matrix {
	m := New(s, len(rows))
	for i, row := range rows {
		m.SetRow(i, row)
	}
	return m
}

// Len returns the number of rows.
func (m *Matrix) Len() int { return m.rows }

func (m *Matrix) offset(i, j int) int {
	columns := m.Numbers + len(m.Mismatch) // m.Columns() would copy the space for each cell
	return (i&^(tile-1))*columns + j*tile + i&(tile-1)
}

// At returns the value in row i and column j.
func (m *Matrix) At(i, j int) float32 { return m.data[m.offset(i, j)] }

// Set stores the value in row i and column j.
func (m *Matrix) Set(i, j int, value float32) { m.data[m.offset(i, j)] = value }

// Row returns a copy of row i, in into if that has the room.
func (m *Matrix) Row(i int, into []float32) []float32 {
	into = slices.Grow(into[:0], m.Columns())[:m.Columns()]
	cells := m.data[m.offset(i, 0):]
	for j := range into {
		into[j] = cells[j*tile]
	}
	return into
}

// SetRow stores row i.
func (m *Matrix) SetRow(i int, row []float32) {
	cells := m.data[m.offset(i, 0):]
	for j, value := range row[:m.Columns()] {
		cells[j*tile] = value
	}
}

// Column fills into with column j, from row first on.
func (m *Matrix) Column(j, first int, into []float32) {
	for len(into) > 0 {
		n := copy(into, m.restOfTile(first, j))
		into, first = into[n:], first+n
	}
}

// SetColumn stores values in column j, from row first on. It is the fast way to fill a matrix.
func (m *Matrix) SetColumn(j, first int, values []float32) {
	for len(values) > 0 {
		n := copy(m.restOfTile(first, j), values)
		values, first = values[n:], first+n
	}
}

func (m *Matrix) restOfTile(i, j int) []float32 {
	return m.data[m.offset(i, j):][:tile-i%tile]
}

// Tiles returns the storage from row first on, for the vector kernels. first is a multiple of 64.
func (m *Matrix) Tiles(first int) []float32 { return m.data[first*m.Columns():] }

// Weighted returns a view of m in which row i stands for weights[i] customers, more than zero.
// DBSCAN and the silhouette ignore weights; the other methods heed them.
func (m *Matrix) Weighted(weights []float32) *Matrix {
	view := *m
	view.weights = weights[:m.rows]
	return &view
}

// Weight returns how many customers row i stands for.
func (m *Matrix) Weight(i int) float32 {
	if m.weights == nil {
		return 1
	}
	return m.weights[i]
}

// Weights returns every row's weight, not to be changed.
func (m *Matrix) Weights() []float32 {
	if m.weights == nil {
		return slices.Repeat([]float32{1}, m.rows)
	}
	return m.weights
}

// Origin returns the number that row i had in the matrix from which m was drawn, through any number of subsets.
func (m *Matrix) Origin(i int) int {
	if m.origins == nil {
		return i
	}
	return int(m.origins[i])
}

// SetOrigins says which row of a larger table each row is. It keeps the slice.
func (m *Matrix) SetOrigins(rows []int32) { m.origins = rows[:m.rows] }

// In returns a view of m in another space with the same columns.
func (m *Matrix) In(s Space) *Matrix {
	view := *m
	view.Space = s
	return &view
}

// Subset returns a copy of the given rows, in the given order, with their weights and origins.
func (m *Matrix) Subset(rows []int32) *Matrix {
	subset := New(m.Space, len(rows))
	subset.origins = make([]int32, len(rows))
	if m.weights != nil {
		subset.weights = make([]float32, len(rows))
	}
	width := m.Columns()
	_ = parallel.Blocks(context.Background(), len(rows), blockRows, func(_, lo, hi int) { // fails only when its context ends
		for i := lo; i < hi; i++ {
			row := int(rows[i])
			from, to := m.data[m.offset(row, 0):], subset.data[subset.offset(i, 0):]
			for j := range width {
				to[j*tile] = from[j*tile]
			}
			subset.origins[i] = int32(m.Origin(row))
			if m.weights != nil {
				subset.weights[i] = m.weights[row]
			}
		}
	})
	return subset
}
