package segmentation

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"seglift/base/human"
	"seglift/cluster"
	"seglift/cluster/feature"
	"seglift/cluster/quality"
	"seglift/cluster/space"
)

// findOutliers lists the customers farthest from every segment, and any niches among the extreme ones.
func (s *study) findOutliers(ctx context.Context) error {
	const listed, listedNiches = 20, 5
	centres := s.centres()
	if len(centres) == 0 {
		return nil
	}
	outliers := &Outliers{Count: len(s.Training.SetAside), Farthest: []FarRow{}, Niches: []Niche{}}
	s.result.Outliers = outliers
	var least float32 // the cost to beat, once the list is full
	err := s.bound.EachChunk(ctx, s.scored, func(rows []int32, x *space.Matrix) error {
		_, costs, err := x.Nearest(ctx, centres)
		for i, cost := range costs {
			if cost <= least {
				continue
			}
			far := FarRow{Row: int(rows[i]), Distance: x.ToDistance(cost)}
			at, _ := slices.BinarySearchFunc(outliers.Farthest, far, func(a, b FarRow) int { return cmp.Compare(b.Distance, a.Distance) })
			outliers.Farthest = slices.Insert(outliers.Farthest, at, far)
			if len(outliers.Farthest) > listed {
				least, outliers.Farthest = x.ToCost(outliers.Farthest[listed].Distance), outliers.Farthest[:listed]
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	for i := range outliers.Farthest {
		far := &outliers.Farthest[i]
		far.ID, far.Segment = strings.Clone(s.table.IDs.At(far.Row)), s.Groups[s.labels[far.Row]].Name
		far.Because = s.oddity([]int32{int32(far.Row)})
	}
	extreme, err := feature.Arrange(ctx, s.bound.Values, s.Training.SetAside)
	if err != nil {
		return err
	}
	niches, err := cluster.FindNiches(ctx, s.bound, extreme, s.sample, centres)
	for _, rows := range niches[:min(len(niches), listedNiches)] {
		niche := Niche{len(rows), s.oddity(rows)}
		if i := slices.IndexFunc(outliers.Niches, func(n Niche) bool { return n.Description == niche.Description }); i >= 0 {
			outliers.Niches[i].Size += niche.Size
		} else {
			outliers.Niches = append(outliers.Niches, niche)
		}
	}
	return err
}

// oddity names the number in which the rows are most unusual: "spend 9,400, against a usual 210".
func (s *study) oddity(rows []int32) string {
	words, most := "an unusual mix of features", 2.0 // deviations
	for i := range s.bound.Features {
		f, values := &s.bound.Features[i], s.bound.Values[i]
		if f.Role != feature.Number && f.Role != feature.Date {
			continue
		}
		own, usual := medianOf(values, rows), medianOf(values, feature.Sample(s.sampleRows, 500, 0))
		deviations := math.Abs(f.Shape(own)-f.Shape(usual)) / (f.Scale * s.Training.Features[i].Spread)
		if deviations > most && !math.IsNaN(own+usual) {
			unit := ""
			if f.Role == feature.Date {
				unit = " days ago"
			}
			words, most = fmt.Sprintf("%s %s%s, against a usual %s", f.Column, human.Number(own), unit, human.Number(usual)), deviations
		}
	}
	return words
}

// medianOf returns NaN when every value is missing.
func medianOf(values *feature.Values, rows []int32) float64 {
	var present []float64
	for _, row := range rows {
		if x := values.At(row); !math.IsNaN(x) {
			present = append(present, x)
		}
	}
	if len(present) == 0 {
		return math.NaN()
	}
	return quality.Median(present)
}
