package space

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Tally keeps, for each of k segments, the float64 sums that give its centre: the mean of each
// number and the commonest level of each category. Rows can join and leave.
type Tally struct {
	numbers int
	levels  []int // where each category's level weights start among a segment's sums
	width   int   // of a segment's sums: its weight, its numbers' sums, and its levels' weights

	// Both start with Noise, the segment that rows come from when they are new.
	rows []int
	sums []float64
}

// NewTally returns an empty tally for k segments of m's rows.
func (m *Matrix) NewTally(k int) *Tally {
	t := Tally{numbers: m.Numbers, width: 1 + m.Numbers}
	for j := m.Numbers; j < m.Columns(); j++ {
		_, highest := m.extent(j)
		t.levels, t.width = append(t.levels, t.width), t.width+int(highest)+1
	}
	return t.Empty(k)
}

// extent returns the lowest and highest of zero and the values in column j.
func (m *Matrix) extent(j int) (low, high float32) {
	for i := 0; i < m.rows; i += tile {
		for _, value := range m.restOfTile(i, j) {
			if value < low {
				low = value
			} else if value > high {
				high = value
			}
		}
	}
	return low, high
}

// Empty returns an empty tally for k segments of the same rows.
func (t *Tally) Empty(k int) *Tally {
	return &Tally{numbers: t.numbers, levels: t.levels, width: t.width, rows: make([]int, 1+k), sums: make([]float64, (1+k)*t.width)}
}

func (t *Tally) of(segment int) []float64 { return t.sums[(1+segment)*t.width:][:t.width] }

// Move takes row i of m from one segment to another. A row that is not counted yet comes from [Noise].
func (t *Tally) Move(m *Matrix, i int, from, to int32) {
	cells, weight := m.data[m.offset(i, 0):], float64(m.Weight(i))
	left, joined := t.of(int(from)), t.of(int(to))
	t.rows[1+from]--
	t.rows[1+to]++
	left[0] -= weight
	joined[0] += weight
	leftSums, joinedSums := left[1:][:t.numbers], joined[1:][:t.numbers]
	for j := range leftSums {
		value := weight * float64(cells[j*tile]) // exact, so fusing it changes nothing
		leftSums[j] -= value
		joinedSums[j] += value
	}
	for c, start := range t.levels {
		level := start + int(cells[(t.numbers+c)*tile])
		left[level] -= weight
		joined[level] += weight
	}
}

// Absorb moves all of other's counts into t.
func (t *Tally) Absorb(other *Tally) {
	floats.Add(t.sums, other.sums)
	for segment, rows := range other.rows {
		t.rows[segment] += rows
	}
	clear(other.sums)
	clear(other.rows)
}

// Rows returns the number of rows in a segment.
func (t *Tally) Rows(segment int) int { return t.rows[1+segment] }

// Weight returns the total weight of a segment's rows.
func (t *Tally) Weight(segment int) float64 { return t.of(segment)[0] }

// Centre writes a segment's centre, and leaves centre as it is when the segment is empty.
func (t *Tally) Centre(segment int, centre []float32) {
	if t.Rows(segment) == 0 {
		return
	}
	sums := t.of(segment)
	for j := range t.numbers {
		centre[j] = float32(sums[1+j] / sums[0])
	}
	for c, start := range slices.Backward(t.levels) {
		centre[t.numbers+c], sums = float32(floats.MaxIdx(sums[start:])), sums[:start]
	}
}

// Centres returns the centres of k segments, given each row's label. Noise is left out, and an empty segment's centre is zero.
func (m *Matrix) Centres(labels []int32, k int) [][]float32 {
	t := m.NewTally(k)
	for i, label := range labels {
		t.Move(m, i, Noise, label)
	}
	centres := slices.Collect(slices.Chunk(make([]float32, k*m.Columns()), m.Columns()))
	for segment, centre := range centres {
		t.Centre(segment, centre)
	}
	return centres
}
