package analysis_test

import (
	"context"
	"fmt"
	"strings"
	"time"

	"seglift/analysis"
	"seglift/analysis/datafile"
	"seglift/design"
	"seglift/table/tablefile"
)

func Example() {
	plan, _ := design.Parse([]byte(`{name: spring, send_at: 2026-03-02T09:00:00Z, window: 14d, margin: 40, extra_cost: 0.30,
		arms: {tailored: 1, generic: 1}, segments: [{name: loyal}, {name: lapsed}]}`))
	counts, _ := tablefile.OpenReader(strings.NewReader(`segment,arm,assigned,converted
loyal,tailored,10000,616
loyal,generic,10000,395
lapsed,tailored,10000,305
lapsed,generic,10000,322`), "counts.csv", tablefile.Options{})
	defer counts.Close()

	counted, _ := datafile.ReadCounts(context.Background(), counts, plan.Protocol(), datafile.Columns{})
	readout, _ := analysis.NewReadout(plan.Protocol(), counted.Summary,
		analysis.Conditions{Now: time.Date(2026, 4, 1, 0, 0, 0, 0, time.UTC)})
	for _, s := range readout.Segments {
		fmt.Printf("%s: lift %.4f, profit %.2f to %.2f a customer, %s\n", s.Name, *s.Lift, s.Profit.Low, s.Profit.High, s.Verdict)
	}
	// Output:
	// loyal: lift 0.0221, profit 0.31 to 0.86 a customer, roll_out
	// lapsed: lift -0.0017, profit -0.59 to -0.15 a customer, keep_generic
}
