// Package testnames holds what files call the columns of a test. An analysis finds its columns
// by these names, and a segmentation leaves out the same ones.
package testnames

// Headers, the likeliest first.
var (
	// Arm heads the column that says which campaign a customer got.
	Arm = []string{
		"arm", "variant", "test_group", "treatment", "group", "variation", "experiment_group", "treatment_group", "ab_group", "promotion",
		"treated", "is_treated",
	}
	// Converted heads the column that says whether a customer converted.
	Converted = []string{"converted", "conversion", "purchased", "bought", "purchase"}
	// Value heads the column of what a customer paid during the test.
	Value = []string{"value", "revenue", "order_value"}
	// Delivery heads the columns that say when and whether the campaign went out.
	Delivery = []string{"wave", "sent", "wrong_campaign"}
)

// GuardrailPrefix starts the header of a guardrail's column.
const GuardrailPrefix = "guardrail_"
