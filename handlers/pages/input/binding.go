// Package input ties the inputs of a form to variables, and reads numbers and times as people type them.
package input

import (
	"cmp"
	"errors"
	"net/url"
	"slices"

	"seglift/base/problem"
	"seglift/web"
)

// A Binding ties an input to a variable, both ways, so that a form's fields are listed once.
type Binding struct {
	name     string
	show     func() string
	read     func(typed string) error
	optional bool
}

// IfSent keeps the variable as it is when the input is not sent, as a hidden one is not.
func (b Binding) IfSent() Binding {
	b.optional = true
	return b
}

// Read sets the variable, or refuses the input by its name.
func (b Binding) Read(form web.Form) error {
	if b.optional && !form.Values.Has(b.name) {
		return nil
	}
	if err := b.read(form.Get(b.name)); err != nil {
		return problem.Fieldf(b.name, "%s", err)
	}
	return nil
}

// Bindings are the inputs of one form.
type Bindings []Binding

// Form returns the variables as someone would type them.
func (all Bindings) Form() web.Form {
	values := url.Values{}
	for _, b := range all {
		values.Set(b.name, b.show())
	}
	return web.Form{Values: values}
}

// Read sets every variable that it can, and refuses the other inputs by name.
func (all Bindings) Read(form web.Form) error {
	var faults []error
	for _, b := range all {
		faults = append(faults, b.Read(form))
	}
	return errors.Join(faults...)
}

// Sort puts problems in the order of their inputs.
func (all Bindings) Sort(problems []*problem.Error) {
	place := func(p *problem.Error) int {
		return slices.IndexFunc(all, func(b Binding) bool { return b.name == p.Field })
	}
	slices.SortStableFunc(problems, func(a, b *problem.Error) int { return place(a) - place(b) })
}

// Bind reads a blank input as the zero value.
func Bind[T any](name string, variable *T, as Notation[T]) Binding {
	return Binding{
		name: name,
		show: func() string { return as.Format(*variable) },
		read: func(typed string) (err error) {
			var value T
			if typed != "" {
				value, err = as.Parse(typed)
			}
			if err == nil {
				*variable = value
			}
			return err
		},
	}
}

// BindOr reads a blank input, and one that was hidden and so not sent, as the usual value.
func BindOr[T any](name string, variable *T, as Notation[T], usual T) Binding {
	b := Bind(name, variable, as)
	read := b.read
	b.read = func(typed string) error { return read(cmp.Or(typed, as.Format(usual))) }
	return b
}
