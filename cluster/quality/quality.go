// Package quality judges whether segments are real.
//
// A clustering method returns groups for any input, and on a large table it returns the same groups
// every time. So a segmentation is measured twice: on the customers, and on structureless data with
// the same skew and correlation (see [Null]). Only the difference is evidence of natural groups.
package quality

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"seglift/base/parallel"
	"seglift/cluster/space"
)

// Structure is the one word for a segmentation. All three can be tested in an experiment; the word governs what may be claimed.
type Structure string

const (
	Natural      Structure = "natural"      // better separated than structureless data, and stable
	Reproducible Structure = "reproducible" // stable, but slices of a continuum
	Constructed  Structure = "constructed"  // not stable
)

// MarshalJSON writes null for a segmentation that was not judged.
func (s Structure) MarshalJSON() ([]byte, error) {
	if s == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(s))
}

// Sentence explains the word to a marketer.
func (s Structure) Sentence() string {
	switch s {
	case Natural:
		return "These segments are natural: your customers really do fall into such groups, " +
			"which stand further apart than in data with no groups and come back when the customers are resampled."
	case Reproducible:
		return "These segments are reproducible: they come back when the customers are resampled, but they are slices of a continuum, " +
			"like clothing sizes. They are fine to test; do not present them as distinct kinds of customer."
	}
	return "These segments are constructed: another sample of your customers would be divided differently. " +
		"They can still be tested as they stand, but say nothing about kinds of customer."
}

// Trust is the word for one segment's stability.
type Trust string

const (
	Stable    Trust = "stable"
	Uncertain Trust = "uncertain"
	Unstable  Trust = "unstable"
)

// TrustOf words a stability. It is "" for NaN.
func TrustOf(stability float64) Trust {
	switch {
	case stability >= 0.75:
		return Stable
	case stability >= 0.6:
		return Uncertain
	case stability < 0.6:
		return Unstable
	}
	return ""
}

// Judge returns the word for segments with the given stabilities. Each must be stable for the whole to be.
func Judge(separated bool, stability []float64) Structure {
	shaky := func(s float64) bool { return TrustOf(s) == Uncertain || TrustOf(s) == Unstable }
	switch {
	case len(stability) < 2 || slices.ContainsFunc(stability, shaky):
		return Constructed
	case separated:
		return Natural
	}
	return Reproducible
}

// Separation is how far apart segments stand.
type Separation struct {
	Silhouette float64 // higher is further apart
	Overlap    float64 // lower is; see [Neighbours.Overlap]
}

// Contrast sets a segmentation's separation against that of structureless data.
type Contrast struct {
	Data, Null Separation
	// Separated says that the difference is more than chance and more than a null that is slightly off could explain.
	Separated bool
}

const (
	contrastRows = 3000
	// Segments are separated when their silhouette closes this share of the gap between the null's and 1,
	minGain = 0.06
	// and lies so many of the null's standard deviations above it,
	minDeviations = 3
	// while their borders are emptier too: a cloud of an odd shape has a high silhouette, but crowded borders;
	maxBorderRatio, negligibleOverlap = 0.9, 0.005
	// or when they overlap less than these shares of what the null's do on average, and at their least.
	maxOverlapRatio, maxLeastOverlapRatio = 0.5, 0.6
)

// Contrast measures k segments of x, and the best that any of the refits makes of structureless draws.
func (n *Null) Contrast(ctx context.Context, x *space.Matrix, labels []int32, k int, refits []Refit, seed uint64) (Contrast, error) {
	rows := space.SampleRows(x.Len(), contrastRows, seed)
	data, err := bestSeparation(ctx, x.Subset(rows), Pick(labels, rows))
	if err != nil {
		return Contrast{}, err
	}
	draws := min(max(2*contrastRows/len(rows), 6), 20) // small tables vary more, and cost less
	silhouettes, overlaps := make([]float64, draws), make([]float64, draws)
	err = parallel.Each(ctx, draws, func(i int) (err error) {
		draw, labellings := n.Draw(len(rows), seed+uint64(i)), make([][]int32, len(refits))
		for j, refit := range refits {
			if labellings[j], err = refit(ctx, draw, k, seed); err != nil {
				return err
			}
		}
		best, err := bestSeparation(ctx, draw, labellings...)
		silhouettes[i], overlaps[i] = best.Silhouette, best.Overlap
		return err
	})
	if err != nil {
		return Contrast{}, err
	}
	silhouette, silhouetteDeviation := stat.MeanStdDev(silhouettes, nil)
	overlap := stat.Mean(overlaps, nil)
	rounder := gain(data.Silhouette, silhouette) >= minGain && data.Silhouette-silhouette > minDeviations*silhouetteDeviation &&
		data.Overlap < max(maxBorderRatio*overlap, negligibleOverlap)
	emptier := data.Overlap < min(maxOverlapRatio*overlap, maxLeastOverlapRatio*slices.Min(overlaps))
	return Contrast{Data: data, Null: Separation{silhouette, overlap}, Separated: rounder || emptier}, nil
}

// gain is the share of the way from the null's silhouette to 1 that the customers' covers.
func gain(silhouette, null float64) float64 { return (silhouette - null) / max(1-null, 1e-6) }

// bestSeparation returns the highest silhouette and the lowest overlap among labellings of x.
func bestSeparation(ctx context.Context, x *space.Matrix, labellings ...[]int32) (Separation, error) {
	neighbours, err := FindNeighbours(ctx, x)
	if err != nil {
		return Separation{}, err
	}
	best := Separation{Silhouette: 0, Overlap: 1}
	for _, labels := range labellings {
		k := int(slices.Max(labels)) + 1
		silhouette, _, err := Silhouettes(ctx, x, labels, k)
		if err != nil {
			return Separation{}, err
		}
		if math.IsNaN(silhouette) {
			continue
		}
		// Calling the customers between segments noise must not make the segments look further apart.
		noise := len(labels) - len(slices.DeleteFunc(slices.Clone(labels), func(label int32) bool { return label == space.Noise }))
		best.Silhouette = max(best.Silhouette, silhouette*(1-float64(noise)/float64(len(labels))))
		best.Overlap = min(best.Overlap, neighbours.Overlap(labels, k))
	}
	return best, nil
}

// MaxJudged is the most segments that a sample can say anything about.
const MaxJudged = 100

// Defined returns a figure as JSON can hold it: nil in place of NaN and infinity.
func Defined(x float64) *float64 {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return nil
	}
	return &x
}

// OrZero returns 0 in place of a figure that is not defined.
func OrZero(x float64) float64 {
	if Defined(x) == nil {
		return 0
	}
	return x
}

// Median sorts the values, and returns the middle one.
func Median[T cmp.Ordered](values []T) T {
	slices.Sort(values)
	return values[len(values)/2]
}
