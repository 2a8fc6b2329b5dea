package design_test

import (
	"fmt"

	"seglift/design"
)

func ExampleBounds() {
	fmt.Printf("%.3f\n", design.Bounds(0.05, 4))
	// Output: [4.333 2.963 2.359 2.014]
}
