package pages

import (
	"cmp"
	"errors"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"seglift/base/problem"
	"seglift/design"
	written "seglift/table/notation"
	"seglift/web"
)

// A binding ties an input to a variable, both ways, so that a form's fields are listed once.
type binding struct {
	name string
	show func() string
	read func(typed string) error
	// optional keeps the variable as it is when the input is not sent, as a hidden one is not.
	optional bool
}

func (b binding) ifSent() binding {
	b.optional = true
	return b
}

type bindings []binding

// form returns the variables as someone would type them.
func (all bindings) form() web.Form {
	values := url.Values{}
	for _, b := range all {
		values.Set(b.name, b.show())
	}
	return web.Form{Values: values}
}

// read sets every variable that it can, and refuses the other inputs by name.
func (all bindings) read(form web.Form) error {
	var faults []error
	for _, b := range all {
		if b.optional && !form.Values.Has(b.name) {
			continue
		}
		if err := b.read(form.Get(b.name)); err != nil {
			faults = append(faults, problem.Fieldf(b.name, "%s", err))
		}
	}
	return errors.Join(faults...)
}

// sort puts problems in the order of their inputs.
func (all bindings) sort(problems []*problem.Error) {
	place := func(p *problem.Error) int {
		return slices.IndexFunc(all, func(b binding) bool { return b.name == p.Field })
	}
	slices.SortStableFunc(problems, func(a, b *problem.Error) int { return place(a) - place(b) })
}

// A notation is how people type values of one kind.
type notation[T any] struct {
	format func(T) string
	parse  func(string) (T, error)
}

// bind reads a blank input as the zero value.
func bind[T any](name string, variable *T, as notation[T]) binding {
	return binding{
		name: name,
		show: func() string { return as.format(*variable) },
		read: func(typed string) (err error) {
			var value T
			if typed != "" {
				value, err = as.parse(typed)
			}
			if err == nil {
				*variable = value
			}
			return err
		},
	}
}

// bindOr reads a blank input, and one that was hidden and so not sent, as the usual value.
func bindOr[T any](name string, variable *T, as notation[T], usual T) binding {
	b := bind(name, variable, as)
	read := b.read
	b.read = func(typed string) error { return read(cmp.Or(typed, as.format(usual))) }
	return b
}

func asText[T ~string]() notation[T] {
	return notation[T]{func(v T) string { return string(v) }, func(typed string) (T, error) { return T(typed), nil }}
}

var (
	asString   = asText[string]()
	asNumber   = notation[float64]{formatNumber, parseNumber}
	asPercent  = notation[float64]{func(rate float64) string { return formatNumber(100 * rate) }, parsePercent}
	asPoints   = notation[float64]{asPercent.format, parsePoints}
	asCheckbox = notation[bool]{
		func(on bool) string { return map[bool]string{true: "on"}[on] },
		func(string) (bool, error) { return true, nil },
	}
)

func asWhole[T int | int64]() notation[T] {
	return notation[T]{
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

// blankIfZero is for a variable whose zero means that nothing was given.
func blankIfZero[T comparable](as notation[T]) notation[T] {
	return notation[T]{parse: as.parse, format: func(value T) string {
		if value == *new(T) {
			return ""
		}
		return as.format(value)
	}}
}

// blankIfNil is for a variable in which zero and nothing differ.
func blankIfNil[T any](as notation[T]) notation[*T] {
	return blankIfZero(notation[*T]{
		func(value *T) string { return as.format(*value) },
		func(typed string) (*T, error) {
			value, err := as.parse(typed)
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

var fractionAdvice = regexp.MustCompile(`[;:,]( [^;:]*)? 0\.\d+( is usual)?\.?$`)

// inPercent drops a message's closing advice on writing a rate as a fraction, which holds for files and not for forms.
func inPercent(message string) string { return fractionAdvice.ReplaceAllString(message, "") }

// options lists values under their labels.
func options[T any](items []T, describe func(T) web.Option) []web.Option {
	all := make([]web.Option, len(items))
	for i, item := range items {
		all[i] = describe(item)
	}
	return all
}

func named(name string) web.Option { return web.Option{Value: name, Label: name} }

// asTime asks for the zone only when it is needed, since an earlier input may set it.
func asTime(zone func() *time.Location) notation[time.Time] {
	return blankIfZero(notation[time.Time]{
		func(t time.Time) string {
			if t.Second() != 0 {
				return t.In(zone()).Format("2006-01-02T15:04:05")
			}
			return t.In(zone()).Format("2006-01-02T15:04")
		},
		func(typed string) (time.Time, error) { return design.ParseTime(typed, zone()) },
	})
}
