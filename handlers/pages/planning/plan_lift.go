package planning

import (
	"errors"
	"strings"

	"seglift/handlers/pages/input"
	written "seglift/table/notation"
)

// typedLift is an expected lift as the form has it: a number, and beside it a unit.
type typedLift struct {
	value *float64
	unit  string
}

// relativeUnit makes a lift a share of the baseline. The other unit, points, is a blank.
const relativeUnit = "relative"

func liftOf(points, relative *float64) typedLift {
	if relative != nil {
		return typedLift{relative, relativeUnit}
	}
	return typedLift{value: points}
}

func unlessZero(x float64) *float64 {
	if x == 0 {
		return nil
	}
	return &x
}

// parts returns the lift as a plan's two fields have it.
func (l typedLift) parts() (points, relative *float64) {
	if l.unit == relativeUnit {
		return nil, l.value
	}
	return l.value, nil
}

// bindings has the unit first, since it says how the number is read.
func (l *typedLift) bindings(prefix string) input.Bindings {
	parse := func(typed string) (float64, error) {
		switch {
		case l.unit == relativeUnit: // which may well pass 100%
			percent, err := input.Number.Parse(typed)
			return written.Typed{Value: percent}.Hundredths(), err
		case strings.Contains(typed, "%"):
			return 0, errors.New("type points, without %: from 4% to 5% is 1. For a share of the baseline, choose “% more”")
		}
		return input.Points.Parse(typed)
	}
	return input.Bindings{
		input.Bind(prefix+"lift_unit", &l.unit, input.String),
		input.Bind(prefix+"expected_lift", &l.value, input.BlankIfNil(input.Notation[float64]{Format: input.Percent.Format, Parse: parse})),
	}
}
