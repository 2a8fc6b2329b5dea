package profile

import (
	"context"
	"math"

	"seglift/base/parallel"
	"seglift/cluster/feature"
	"seglift/cluster/quality"
)

// Members says who is in which segment.
type Members struct {
	Labels   []int32 // by row of the table
	Segments int
	Rows     []int32 // the customers to describe
	Ordinary []int32 // those of them who are not extreme, in the same order
}

// Profile holds, for each feature, a row for its number or for each of its levels.
type Profile [][]Row

// Profile compares the segments on each feature.
func (s Members) Profile(ctx context.Context, bound *feature.Bound) (Profile, error) {
	profile := make(Profile, len(bound.Features))
	return profile, parallel.Each(ctx, len(profile), func(i int) error {
		f := &bound.Features[i]
		if f.Role == feature.Category {
			profile[i] = s.profileLevels(f, bound.Values[i])
		} else {
			profile[i] = []Row{s.profileNumber(f, bound.Values[i])}
		}
		return nil
	})
}

// mean is a running mean.
type mean struct{ sum, n float64 }

func (m *mean) add(x float64)  { m.sum, m.n = m.sum+x, m.n+1 }
func (m *mean) value() float64 { return m.sum / m.n }

func overall(means []mean) float64 {
	var all mean
	for _, m := range means {
		all.sum, all.n = all.sum+m.sum, all.n+m.n
	}
	return all.sum / max(all.n, 1)
}

// profileNumber takes means over everybody. Effects leave the extreme rows out, or a few of them would colour a whole segment.
func (s Members) profileNumber(f *feature.Feature, values *feature.Values) Row {
	row := Row{Column: f.Column, Kind: NumberKind}
	switch f.Role {
	case feature.Date:
		row.Kind = DaysKind
	case feature.Ordered:
		row.Kind = RankKind
	case feature.Flag:
		row.Kind, row.Level = ShareKind, "yes"
	}
	original, shaped := make([]mean, s.Segments), make([]mean, s.Segments)
	squares, ordinary := 0.0, s.Ordinary
	for _, i := range s.Rows {
		x, label := values.At(i), s.Labels[i]
		if !math.IsNaN(x) {
			original[label].add(x)
		} else if f.Role == feature.Flag {
			original[label].add(f.Fill)
		}
		if len(ordinary) > 0 && ordinary[0] == i {
			x = f.Shape(x) - f.Centre
			shaped[label].add(x)
			squares, ordinary = squares+x*x, ordinary[1:]
		}
	}
	centre := overall(shaped)
	deviation := math.Sqrt(squares/float64(len(s.Ordinary)) - centre*centre)
	first := 0.0
	if f.Role == feature.Ordered {
		first = 1 // people count ranks from 1
	}
	row.Overall = quality.OrZero(first + overall(original))
	for label := range s.Segments {
		row.Values = append(row.Values, quality.Defined(first+original[label].value()))
		row.Effects = append(row.Effects, quality.OrZero((shaped[label].value()-centre)/deviation))
	}
	return row
}

// profileLevels gives the shares of a category's most common levels.
func (s Members) profileLevels(f *feature.Feature, values *feature.Values) []Row {
	const mostShown = 15
	shown, k := min(f.LevelCount(), mostShown), s.Segments
	counts, sizes := make([]int, shown*k), make([]int, k)
	for first, levels := range values.Runs(s.Rows) {
		for i, level := range levels {
			label := int(s.Labels[s.Rows[first+i]])
			sizes[label]++
			if level := int(level); level >= 0 && level < shown {
				counts[level*k+label]++
			}
		}
	}
	rows := make([]Row, shown)
	for level := range rows {
		row := &rows[level]
		*row = Row{Column: f.Column, Level: f.LevelName(level), Kind: ShareKind}
		for _, count := range counts[level*k:][:k] {
			row.Overall += float64(count) / float64(len(s.Rows))
		}
		for label, count := range counts[level*k:][:k] {
			share := float64(count) / float64(sizes[label])
			row.Values = append(row.Values, quality.Defined(share))
			row.Effects = append(row.Effects, quality.OrZero((share-row.Overall)/math.Sqrt(row.Overall*(1-row.Overall))))
		}
	}
	return rows
}
