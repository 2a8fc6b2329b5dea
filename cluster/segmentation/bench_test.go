package segmentation_test

import (
	"testing"

	"seglift/cluster"
)

// BenchmarkFit times a million customers from the table to the result.
func BenchmarkFit(b *testing.B) {
	customers, _ := shop(1_000_000, 1)
	for name, config := range map[string]cluster.Config{
		"plain":     {K: 4, Plain: true, NoChecks: true},
		"no checks": {K: 4, NoChecks: true},
		"checked":   {K: 4},
		"suggested": {},
		"auto":      {Method: "auto"},
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				fit(b, customers, config)
			}
		})
	}
}

func BenchmarkScore(b *testing.B) {
	customers, _ := shop(1_000_000, 1)
	model := fit(b, customers, cluster.Config{K: 4, NoChecks: true}).Model
	for b.Loop() {
		score(b, model, customers)
	}
}
