package notation

import (
	"math"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

func TestNumerals(t *testing.T) {
	no := math.NaN()
	for cell, want := range map[string][2]float64{ // with a decimal point, and with a decimal comma
		"12": {12, 12}, "+12": {12, 12}, "12.": {12, 12}, ".5": {0.5, no}, "1.250": {1.25, 1250}, "0.125": {0.125, no}, "1234,567": {no, 1234.567},
		"1,234.50": {1234.5, no}, "1.234.567,8": {no, 1234567.8}, "12,34,567": {1234567, no}, "1'234.5": {1234.5, no}, "1\u202f234": {1234, 1234},
		"$5": {5, 5}, "-$5": {-5, -5}, "$-5": {-5, -5}, "($5.25)": {-5.25, no}, "$ (5)": {-5, -5}, "5-": {-5, -5}, "R$ 5,5": {no, 5.5}, "5 EUR": {5, 5},
		"$ -": {0, 0}, "- €": {0, 0}, "-": {no, no}, "kr. 5": {5, 5}, "12.5%": {0.125, no}, "-50 %": {-0.5, -0.5}, "2.5E-3": {0.0025, no}, "1e3": {1000, 1000}, "１２．５": {12.5, no},
		"1,2,3": {no, no}, "1.2.3": {no, no}, "5k": {no, no}, "CAD-1001": {no, no}, "555 12 34": {no, no}, "10-20": {no, no}, "(5": {no, no},
		"0x10": {no, no}, "1_000": {no, no}, "1e999": {no, no}, "Inf": {no, no}, "$5€": {no, no}, "2026-03-02": {no, no}, "192.168.100.200": {no, 192168100200},
	} {
		got := [2]float64{no, no}
		if n, ok := parseNumeral(cell); ok {
			got = [2]float64{n.withPoint, n.withComma}
		}
		for i := range got {
			if got[i] != want[i] && (!math.IsNaN(got[i]) || !math.IsNaN(want[i])) {
				t.Errorf("%q: got %v, want %v", cell, got, want)
			}
		}
	}
}

func checkNumber(t interface{ Fatalf(string, ...any) }, cell string) {
	n, isNumeral := parseNumeral(cell)
	if value, _, ok := parsePlainNumber(cell); ok {
		if want, err := strconv.ParseFloat(cell, 64); err != nil || value != want || !isNumeral || n.withPoint != want {
			t.Fatalf("%q: the fast path gives %v, the general one %v, and strconv %v", cell, value, n.withPoint, want)
		}
	}
}

func TestPlainNumbersAgreeWithStrconv(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		checkNumber(t, rapid.StringMatching(`-?[0-9]{0,9}[.,/:]?[0-9]{0,9}`).Draw(t, "cell"))
		value := rapid.OneOf(rapid.Float64(), rapid.Map(rapid.Int32(), func(n int32) float64 { return float64(n) / 100 })).Draw(t, "value")
		if n, ok := parseNumeral(FormatNumber(value)); !ok || n.withPoint != value {
			t.Fatalf("%v is written %s", value, FormatNumber(value))
		}
	})
}

func FuzzNumber(f *testing.F) {
	for _, seed := range []string{"-12.5", "($1,234.50)", "1 234,5 €", "5%", "1e+05", "99999999", "0.1234567"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, cell string) {
		checkNumber(t, cell)
		if id, _ := IDInCell(Trim(cell)); ID(ID(id)) != ID(id) {
			t.Fatalf("the id rule changes %q twice", cell)
		}
	})
}

func TestAPlainIDNeedsNoCleaning(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cell := rapid.StringMatching(`[0-9A-Za-z]{0,12}[ -~é\t]?[0-9A-Za-z]{0,12}`).Draw(t, "cell")
		if id, intact := IDInCell(Clean(cell)); IsPlainID([]byte(cell)) && (id != cell || !intact) {
			t.Errorf("%q is plain, yet its id is %q", cell, id)
		}
	})
	if !IsPlainID([]byte("cus_00123456")) {
		t.Error("a usual id is not plain")
	}
}

func TestID(t *testing.T) {
	for text, want := range map[string]string{
		"  123  ": "123", "123.0": "123", "1200.00": "1200", "-5.0": "-5", "100": "100", "0": "0", "007": "007", "1.5": "1.5", "1.10": "1.10",
		"v1.0": "v1.0", ".0": ".0", "Ann@Example.com": "ann@example.com", "@Ann": "@Ann", "AbC": "AbC", "+15551234567": "+15551234567",
		"12345678901234567890.0": "12345678901234567890", "\u00a0x\t": "x", "": "",
	} {
		if got := ID(text); got != want || ID(got) != got {
			t.Errorf("ID(%q) = %q, want %q", text, got, want)
		}
	}
	for cell, want := range map[string]string{"1e+05": "100000", "1.785000e+04": "17850", "17850,0": "17850", "17,850": "17850", "NULL": "", "1e5": "1e5", "a+1": "a+1"} {
		if got, intact := IDInCell(cell); got != want || !intact {
			t.Errorf("idInCell(%q) = %q, want %q", cell, got, want)
		}
	}
}

func TestTypedNumbers(t *testing.T) {
	for text, want := range map[string]Typed{
		"12": {12, false, true}, " -.5 ": {-0.5, false, true}, "1e3": {1000, false, true}, "1.200": {1.2, false, true}, "1.1 %": {1.1, true, true},
		"1,200": {Value: 1200}, "0,30": {Value: 0.3}, "$40": {Value: 40}, "1\u00a0200,5": {Value: 1200.5},
		"": {}, "5%%": {}, "NaN": {}, "Inf": {}, "0x10": {}, "1,2,3": {}, "ten": {},
	} {
		if got, ok := ParseTyped(text); got != want || ok != (want != Typed{}) {
			t.Errorf("%q: got %+v, %v", text, got, ok)
		}
	}
	if got := (Typed{Value: 1.1}).Hundredths(); got != 0.011 {
		t.Errorf("1.1%% is %v", got)
	}
}
