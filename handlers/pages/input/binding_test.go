package input

import "testing"

func TestNumbersAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]float64{
		"40": 40, "0.30": 0.3, "0,30": 0.3, "0,300": 0.3, ".5": 0.5, "1,200": 1200, "1,200.50": 1200.5, "1 200": 1200,
		"$40": 40, "40 €": 40, "+2 pt": 2, "5%": 5, "-1,5": -1.5, "1.200,50": 1200.5,
	} {
		if got, err := Number.Parse(typed); err != nil || got != want {
			t.Errorf("%q is %v, %v; want %v", typed, got, err, want)
		}
	}
	for _, typed := range []string{"forty", "NaN", "Inf", "1e400", "0x10", "1,2,3", "1_0", "%"} {
		if got, err := Number.Parse(typed); err == nil {
			t.Errorf("%q was read as %v", typed, got)
		}
	}
}

func TestPercentagesAreThePlanFilesFractions(t *testing.T) {
	for typed, want := range map[string]float64{"7": 0.07, "1.1": 0.011, "0.29": 0.0029, "57": 0.57} {
		if got, err := Percent.Parse(typed); err != nil || got != want || Percent.Format(got) != typed {
			t.Errorf("%q is %v, %v, and is shown as %q", typed, got, err, Percent.Format(got))
		}
	}
}
