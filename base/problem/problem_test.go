package problem_test

import (
	"errors"
	"fmt"
	"io"

	"seglift/base/problem"
)

func ExampleAll() {
	err := fmt.Errorf("plan.yaml: %w", errors.Join(
		problem.Fieldf("margin", "must be above zero"),
		problem.Fieldf("window", "is missing"),
	))
	for _, refusal := range problem.All(err) {
		fmt.Println(refusal)
	}
	fmt.Println(problem.KindOf(err) == problem.Invalid, problem.KindOf(io.EOF) == problem.Internal)
	// Output:
	// margin: must be above zero
	// window: is missing
	// true true
}

func ExampleAnnotate() {
	cause := problem.Invalid.Errorf("the date order is unclear; choose the %s, or another %s",
		problem.Setting("date_order"), problem.Setting("time").Called("column of times"))
	err := problem.Fieldf("file", "%v", cause)
	fmt.Println(err)
	fmt.Println(problem.Annotate(err.Error(), problem.MentionsOf(err), func(s problem.Setting) string { return "--" + string(s) }))
	// Output:
	// file: the date order is unclear; choose the date order, or another column of times
	// file: the date order is unclear; choose the date order (--date_order), or another column of times (--time)
}

func ExampleCode() {
	const unconfirmed problem.Code = "unconfirmed"
	err := fmt.Errorf("closing: %w", unconfirmed.Mark(problem.Conflict.Errorf("orders are missing")))
	fmt.Println(errors.Is(err, unconfirmed), errors.Is(problem.Conflict.Errorf("the test is closed"), unconfirmed))
	// Output: true false
}

func ExampleError_MessageWith() {
	refusal := problem.All(problem.Fieldf("alpha", "costs $0.05 too much; %v is usual", problem.Fraction(0.05)))[0]
	fmt.Println(refusal.Message)
	fmt.Println(refusal.MessageWith(func(fraction float64) string { return fmt.Sprint(100 * fraction) }))
	// Output:
	// costs $0.05 too much; 0.05 is usual
	// costs $0.05 too much; 5 is usual
}
