package segmentation

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"seglift/base/human"
	"seglift/cluster/feature"
	"seglift/cluster/quality"
	"seglift/cluster/space"
)

const projectedRows = 2000

// project places a sample of customers on their first two principal components, or on the features themselves if there are only two.
func (s *study) project(ctx context.Context) error {
	rows := feature.Sample(s.arranged, projectedRows, 0)
	bound := s.bound.AsNumbers()
	x, err := bound.Encode(ctx, rows)
	if err != nil || len(rows) < 2 {
		return err
	}
	centred := mat.NewDense(x.Len(), x.Columns(), nil)
	column := make([]float64, x.Len())
	for j := range x.Columns() {
		for i := range column {
			column[i] = float64(x.At(i, j))
		}
		floats.AddConst(-stat.Mean(column, nil), column)
		centred.SetCol(j, column)
	}

	p := &Projection{Points: make([]Point, len(rows))}
	total := math.Pow(mat.Norm(centred, 2), 2)
	_, spans := bound.Space()
	var places [2]mat.VecDense
	for axis, label := range []*string{&p.XLabel, &p.YLabel} {
		direction := mat.NewVecDense(x.Columns(), nil)
		if x.Columns() > 2 {
			leadingDirection(centred, direction)
		} else if axis < x.Columns() {
			direction.SetVec(axis, 1)
		}
		places[axis].MulVec(centred, direction)
		centred.RankOne(centred, -1, &places[axis], direction)
		p.Explained += quality.OrZero(mat.Dot(&places[axis], &places[axis]) / total)
		*label = axisLabel(bound.Features, spans, direction.RawVector().Data)
	}
	round := func(x float64) float32 { return float32(math.Round(x*1e4) / 1e4) }
	for i, row := range rows {
		p.Points[i] = Point{Row: int(row), X: round(places[0].AtVec(i)), Y: round(places[1].AtVec(i)), Segment: s.labels[row]}
	}
	s.result.Projection = p
	return nil
}

// leadingDirection finds the direction of most variance by power iteration, which unlike a full
// decomposition stays quick on thousands of columns. It leaves zeros when there is no variance.
func leadingDirection(centred *mat.Dense, direction *mat.VecDense) {
	const steps = 60
	for j := range direction.Len() {
		direction.SetVec(j, 1+math.Sin(float64(j))/2) // uneven, so as to lie square to no axis
	}
	var places mat.VecDense
	for range steps {
		places.MulVec(centred, direction)
		direction.MulVec(centred.T(), &places)
		direction.ScaleVec(quality.OrZero(1/direction.Norm(2)), direction)
	}
}

// axisLabel names the features that make up most of a direction.
func axisLabel(features []feature.Feature, spans []feature.Span, direction []float64) string {
	const named, enough = 3, 0.6
	shares := make([]float64, len(spans))
	for i, span := range spans {
		part := direction[span.First:][:span.Width]
		shares[i] = floats.Dot(part, part)
	}
	order := space.RowsWhere(len(spans), func(i int) bool { return shares[i] > 0 })
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(shares[b], shares[a]) })
	var names []string
	covered := 0.0
	for _, i := range order {
		if len(names) < named && covered < enough {
			names, covered = append(names, features[i].Column), covered+shares[i]
		}
	}
	if covered > 0.999 || len(names) == 0 {
		return human.List(names, "and")
	}
	return "mostly " + human.List(names, "and")
}
