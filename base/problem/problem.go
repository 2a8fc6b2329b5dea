// Package problem is how every layer tells a user that something is wrong.
//
// An [Error] stops the work and a [Warning] travels with a result. Both are
// written for people: they name the cause and the remedy. Any other error is a
// fault of ours or of the machine, and the service does not show its text.
//
// A message never names a flag or a form's input. It mentions a [Setting], and
// each front end adds its own name for that.
package problem

import (
	"errors"
	"fmt"
)

// Kind says whose move it is. The service maps each kind to one HTTP status.
type Kind int

const (
	Internal        Kind = iota // not an [Error] at all
	Invalid                     // the input is wrong
	NotFound                    // no such thing
	Conflict                    // not possible in the thing's present state
	TooLarge                    // past a stated limit
	Unauthenticated             // we do not know who is asking
	Forbidden                   // we know, and they may not
	Throttled                   // too many attempts; wait
	Unavailable                 // a disk, database or warehouse is failing; try again
)

// Error is a refusal that a user can act on.
type Error struct {
	Kind Kind
	// Code is set where a caller may want to answer this refusal in its own way. See [Code.Mark].
	Code Code
	// Field is the path of the input at fault, such as "segments[1].baseline",
	// so that a form can show the message beside it. It may be empty.
	Field   string
	Message string
	// Mentions are the settings that the message advises.
	Mentions []Mention
	// Fractions are the rates that it advises. See [Error.MessageWith].
	Fractions []Fraction
}

func (e *Error) Error() string {
	if e.Field == "" {
		return e.Message
	}
	return e.Field + ": " + e.Message
}

// Errorf returns a refusal of this kind.
func (k Kind) Errorf(format string, args ...any) error {
	return newError(k, "", format, args...)
}

func newError(kind Kind, field, format string, args ...any) *Error {
	return &Error{Kind: kind, Field: field, Message: fmt.Sprintf(format, args...), Mentions: mentionsIn(args), Fractions: fractionsIn(args)}
}

// Fieldf returns an [Invalid] refusal of one field. Use [errors.Join] to report several at once.
func Fieldf(field, format string, args ...any) error {
	return newError(Invalid, field, format, args...)
}

// KindOf returns the kind of the first [Error] in err, or [Internal] if there is none.
func KindOf(err error) Kind {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Kind
	}
	return Internal
}

// All returns every [Error] that err wraps or joins, in order.
func All(err error) []*Error {
	switch err := err.(type) { //nolint:errorlint // this is the walk that errors.As would do, kept going past the first match
	case *Error:
		return []*Error{err}
	case interface{ Unwrap() []error }:
		var all []*Error
		for _, inner := range err.Unwrap() {
			all = append(all, All(inner)...)
		}
		return all
	case interface{ Unwrap() error }:
		return All(err.Unwrap())
	}
	return nil
}

// Warning qualifies a result. Programs match on Code; Message says what to do.
type Warning struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	// Mentions are the settings that the message advises.
	Mentions []Mention `json:"-"`
}

// Warningf returns a warning with a formatted message.
func Warningf(code, format string, args ...any) Warning {
	return Warning{Code: code, Message: fmt.Sprintf(format, args...), Mentions: mentionsIn(args)}
}

// Equal reports whether two warnings say the same.
func (w Warning) Equal(other Warning) bool { return w.Code == other.Code && w.Message == other.Message }
