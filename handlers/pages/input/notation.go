package input

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"seglift/design"
	written "seglift/table/notation"
)

// A Notation is how people type values of one kind.
type Notation[T any] struct {
	Format func(T) string
	Parse  func(string) (T, error)
}

// Text takes what was typed as it is.
func Text[T ~string]() Notation[T] {
	return Notation[T]{func(v T) string { return string(v) }, func(typed string) (T, error) { return T(typed), nil }}
}

// The usual notations. Percent and Points hold fractions: 7 is 0.07.
var (
	String   = Text[string]()
	Number   = Notation[float64]{formatNumber, parseNumber}
	Percent  = Notation[float64]{func(rate float64) string { return formatNumber(100 * rate) }, parsePercent}
	Points   = Notation[float64]{Percent.Format, parsePoints}
	Checkbox = Notation[bool]{
		func(on bool) string { return map[bool]string{true: "on"}[on] },
		func(string) (bool, error) { return true, nil },
	}
)

// Whole refuses a number with a fraction.
func Whole[T int | int64]() Notation[T] {
	return Notation[T]{
		func(n T) string { return strconv.FormatInt(int64(n), 10) },
		func(typed string) (T, error) {
			n, err := parseNumber(typed)
			if err != nil || n != math.Trunc(n) || math.Abs(n) > 1e15 {
				return 0, errors.New("type a whole number")
			}
			return T(n), nil
		},
	}
}

// BlankIfZero is for a variable whose zero means that nothing was given.
func BlankIfZero[T comparable](as Notation[T]) Notation[T] {
	return Notation[T]{Parse: as.Parse, Format: func(value T) string {
		if value == *new(T) {
			return ""
		}
		return as.Format(value)
	}}
}

// BlankIfNil is for a variable in which zero and nothing differ.
func BlankIfNil[T any](as Notation[T]) Notation[*T] {
	return BlankIfZero(Notation[*T]{
		func(value *T) string { return as.Format(*value) },
		func(typed string) (*T, error) {
			value, err := as.Parse(typed)
			return &value, err
		},
	})
}

// formatNumber drops the binary noise in 100 × 0.07.
func formatNumber(x float64) string {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 14, 64), 64)
	return strconv.FormatFloat(x, 'f', -1, 64)
}

// parseNumber reads "1,200", "0,30", "$40" and "2 pt".
func parseNumber(typed string) (float64, error) {
	number, ok := written.ParseTyped(strings.TrimSuffix(typed, "pt"))
	if !ok {
		return 0, errors.New("type a number, such as 12 or 0.5")
	}
	return number.Value, nil
}

// parsePercent reads 7 as the 0.07 that a plan file would hold.
func parsePercent(typed string) (float64, error) {
	percent, err := parseNumber(typed)
	rate := written.Typed{Value: percent}.Hundredths()
	if err == nil && math.Abs(rate) >= 1 {
		return 0, errors.New("must be under 100")
	}
	return rate, err
}

// parsePoints refuses "20%", which people write for a lift relative to the baseline.
func parsePoints(typed string) (float64, error) {
	if strings.Contains(typed, "%") {
		return 0, errors.New("type points, without %: from 4% to 5% is 1")
	}
	return parsePercent(typed)
}

// Time asks for the zone only when it is needed, since an earlier input may set it.
func Time(zone func() *time.Location) Notation[time.Time] {
	return BlankIfZero(Notation[time.Time]{
		func(t time.Time) string {
			if t.Second() != 0 {
				return t.In(zone()).Format("2006-01-02T15:04:05")
			}
			return t.In(zone()).Format("2006-01-02T15:04")
		},
		func(typed string) (time.Time, error) { return design.ParseTime(typed, zone()) },
	})
}
