package sequential

import (
	"encoding/json"
	"math"
	"os"
	"testing"
)

func near(t *testing.T, what string, got, want, within float64) {
	t.Helper()
	if !(math.Abs(got-want) <= within) {
		t.Errorf("%s: %.8g, want %.8g within %g", what, got, want, within)
	}
}

func TestBoundsMatchGsDesign(t *testing.T) {
	data, err := os.ReadFile("testdata/bounds.json")
	if err != nil {
		t.Fatal(err)
	}
	var cases []struct {
		Level, Inflation float64
		Bounds           []float64
	}
	if err := json.Unmarshal(data, &cases); err != nil || len(cases) == 0 {
		t.Fatal("no cases: ", err)
	}
	for _, c := range cases {
		for look, bound := range For(c.Level, len(c.Bounds)).Bounds {
			if c.Bounds[look] < 20 { // gsDesign writes 20 where the level spent rounds to zero
				near(t, "bound", bound, c.Bounds[look], 1e-3)
			}
		}
		ratio := For(c.Level, len(c.Bounds)).DriftFor(0.8) / For(c.Level, 1).DriftFor(0.8)
		near(t, "sample size over a single look's", ratio*ratio, c.Inflation, 1e-3)
	}
}

func TestBoundsSpendTheirLevel(t *testing.T) {
	for _, level := range []float64{0.5, 0.05, 1e-6 / 1000 / 20} { // the last is that of a guardrail in the largest plan
		for looks := 1; looks <= 10; looks++ {
			near(t, "share of the level spent", 2*For(level, looks).Power(0)/level, 1, 1e-5)
		}
	}
}
