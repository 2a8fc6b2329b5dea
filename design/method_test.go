package design_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"seglift/design"
)

func TestTolerancesCostTheErrorRatesThatTheyState(t *testing.T) {
	normal := distuv.UnitNormal
	bound := normal.Quantile(0.975)
	for method := design.FirstMethod; method.Known(); method++ {
		tolerated := method.Tolerances()
		for _, c := range []struct {
			what      string
			got, want float64
		}{
			{"false roll-outs", normal.Survival(bound - tolerated.SkewBelow/bound), 0.027},
			{"falsely keeping generic", normal.Survival(bound - tolerated.SkewAbove/bound), 0.040},
			{"pooled coverage", 1 - 2*normal.Survival(bound/math.Sqrt(tolerated.VarianceRatio)), 0.945},
		} {
			if math.Abs(c.got-c.want) > 0.0005 {
				t.Errorf("method %d, %s: %.4f, want %.3f", method, c.what, c.got, c.want)
			}
		}
	}
}
