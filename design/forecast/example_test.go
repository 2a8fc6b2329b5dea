package forecast_test

import (
	"fmt"
	"log"

	"seglift/design"
	"seglift/design/forecast"
)

// A sample that detects a lift may be far too small to show that the lift pays.
func ExampleNew() {
	plan, err := design.Parse([]byte(`
name: spring-offers
send_at: 2026-03-02T09:00:00Z
window: 14d
margin: 40
extra_cost: 0.30
segments:
  - {name: loyal, baseline: 0.05, expected_lift: 0.01, per_arm: 8155}
`))
	if err != nil {
		log.Fatal(err)
	}
	sized, err := forecast.New(plan, nil)
	if err != nil {
		log.Fatal(err)
	}
	loyal := sized.Segments[0]
	fmt.Printf("break-even lift %.4f\n", loyal.BreakEvenLift)
	fmt.Printf("%d per arm to detect, %d to clear\n", *loyal.PerArmToDetect, *loyal.PerArmToClear)
	fmt.Printf("chance of a roll-out %.2f\n", *loyal.ChanceRollOut)
	// Output:
	// break-even lift 0.0075
	// 8155 per arm to detect, 130480 to clear
	// chance of a roll-out 0.10
}
