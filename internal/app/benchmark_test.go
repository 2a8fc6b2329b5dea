package app_test

import (
	"fmt"
	"runtime"
	"testing"

	"seglift/cluster"
	"seglift/design"
	"seglift/internal/app/apptest"
	. "seglift/internal/app/shoptest"
	"seglift/internal/drafts"
)

// BenchmarkUploadToAssignments uploads customers, segments them with every check, freezes the segments
// and registers a test. Its memory is all that the process has taken from the system, the file's text included.
func BenchmarkUploadToAssignments(b *testing.B) {
	for _, customers := range []int{1_000, 1_000_000} {
		b.Run(fmt.Sprint(customers), func(b *testing.B) {
			s, text := apptest.New(b), apptest.CustomersCSV(customers)
			plan, err := design.Decode([]byte(`{name: benchmark, send_at: 2100-01-01T00:00:00Z, window: 7d, margin: 40, extra_cost: 0.3,
  segments: [{name: s1, baseline: 0.05, expected_lift: 0.02}, {name: s2, baseline: 0.05, expected_lift: 0.02}]}`))
			NoError(b, err)
			for b.Loop() {
				plan.SendAt = plan.SendAt.AddDate(0, 1, 0) // clear of the test before
				segments := s.FreezeCSV(b, text, cluster.Config{K: 2})
				draft, err := s.Drafts.Save(b.Context(), "", drafts.Draft{SegmentationID: segments.ID, Plan: plan})
				NoError(b, err)
				_, err = s.Drafts.Register(b.Context(), draft.ID)
				NoError(b, err)
			}
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.Sys)/1e6, "peak-MB")
		})
	}
}
