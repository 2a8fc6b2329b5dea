package design

import (
	"math"
	"slices"

	"seglift/design/internal/sequential"
)

// Critical returns the multiple of the standard error that gives a two-sided interval at this
// level, at a look counted from 0. Without waves it is z[1-level/2].
func (p *Protocol) Critical(level float64, look int) float64 {
	return sequential.For(level, p.Waves.Count).Bounds[look]
}

// Bounds returns the two-sided Lan-DeMets O'Brien-Fleming bounds on z for equally spaced looks.
func Bounds(level float64, looks int) []float64 {
	return slices.Clone(sequential.For(level, looks).Bounds)
}

// SampleFor returns the size of a variant's arm at which a true gap is told from zero at this
// level with the plan's power, or nil if none suffices. variance is that of the gap's estimate
// times the size of that arm.
func (p *Protocol) SampleFor(gap, variance, level float64) *int {
	drift := sequential.For(level, p.Waves.Count).DriftFor(p.Power)
	size := math.Ceil(drift * drift * variance / (gap * gap))
	if !(size < 1e15) {
		return nil
	}
	return new(max(int(size), 1))
}
