package pages

import "testing"

func TestNumbersAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]float64{
		"40": 40, "0.30": 0.3, "0,30": 0.3, "0,300": 0.3, ".5": 0.5, "1,200": 1200, "1,200.50": 1200.5, "1 200": 1200,
		"$40": 40, "40 €": 40, "+2 pt": 2, "5%": 5, "-1,5": -1.5, "1.200,50": 1200.5,
	} {
		if got, err := asNumber.parse(typed); err != nil || got != want {
			t.Errorf("%q is %v, %v; want %v", typed, got, err, want)
		}
	}
	for _, typed := range []string{"forty", "NaN", "Inf", "1e400", "0x10", "1,2,3", "1_0", "%"} {
		if got, err := asNumber.parse(typed); err == nil {
			t.Errorf("%q was read as %v", typed, got)
		}
	}
}

func TestPercentagesAreThePlanFilesFractions(t *testing.T) {
	for typed, want := range map[string]float64{"7": 0.07, "1.1": 0.011, "0.29": 0.0029, "57": 0.57} {
		if got, err := asPercent.parse(typed); err != nil || got != want || asPercent.format(got) != typed {
			t.Errorf("%q is %v, %v, and is shown as %q", typed, got, err, asPercent.format(got))
		}
	}
}

func TestFormsGiveNoAdviceOnFractions(t *testing.T) {
	for message, want := range map[string]string{
		"is at most 50%; 0.05 is usual":                          "is at most 50%",
		"goes to 104%; a lift is a difference, so 2 pt is 0.02.": "goes to 104%",
		"is too large; use at most $0.30":                        "is too large; use at most $0.30",
		"is too low; use 0.5%":                                   "is too low; use 0.5%",
	} {
		if got := inPercent(message); got != want {
			t.Errorf("%q became %q", message, got)
		}
	}
}
