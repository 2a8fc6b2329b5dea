package design

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"seglift/base/human"
	"seglift/base/problem"
)

const (
	maxFaults   = 50
	maxName     = 200
	maxProse    = 4000
	maxAmount   = 1e12
	maxSpanDays = 1100
)

// faults collects refusals, at most one for each field, so that a user can mend them all in one go.
type faults []*problem.Error

func (f *faults) add(fault *problem.Error) {
	for _, known := range *f {
		if known.Field == fault.Field {
			return
		}
	}
	if len(*f) < maxFaults {
		*f = append(*f, fault)
	}
}

// require takes the condition that must hold, so that a NaN fails it.
func (f *faults) require(ok bool, field, format string, args ...any) {
	if !ok {
		f.add(problem.All(problem.Fieldf(field, format, args...))[0])
	}
}

// touch reports whether a field, or anything within it, is at fault.
func (f *faults) touch(field string) bool {
	return slices.ContainsFunc(*f, func(fault *problem.Error) bool { return within(fault.Field, field) })
}

func (f *faults) err() error {
	all := make([]error, len(*f))
	for i, fault := range *f {
		all[i] = fault
	}
	return errors.Join(all...)
}

func (f *faults) name(field, value, meaning string) {
	f.require(value != "", field, "is required: %s", meaning)
	f.optionalName(field, value)
}

func (f *faults) optionalName(field, value string) {
	f.require(utf8.RuneCountInString(value) <= maxName, field, "is too long; use at most %d characters", maxName)
	f.require(!strings.ContainsFunc(value, unicode.IsControl), field, "must be one line of text")
	f.require(value == strings.TrimSpace(value), field, "begins or ends with a space; remove it")
	f.prose(field, value)
}

func (f *faults) prose(field, value string) {
	f.require(utf8.RuneCountInString(value) <= maxProse, field, "is too long; use at most %s characters", human.Count(maxProse))
	f.require(utf8.ValidString(value) && !strings.Contains(value, "\x00"), field, "is not plain text; type it again")
}

// fraction catches a percentage written where a fraction was meant.
func (f *faults) fraction(field string, value float64) {
	f.require(!(value >= 1 && value <= 100), field, "%g would be %s; rates are fractions, so write %g%% as %.6g",
		value, human.Percent(value), value, value/100)
	f.require(value >= 0 && value < 1, field, "must be at least 0%% and under 100%%")
}

func (f *faults) amount(field string, value float64) {
	f.require(value >= 0, field, "cannot be negative; use 0 if there is no such cost")
	f.require(value <= maxAmount, field, "is too large; use at most %s", human.Number(maxAmount))
}

func (f *faults) count(field string, value int) {
	f.require(value >= 0 && value <= MaxCount, field, "must be between 1 and %s, or left out", human.Count(MaxCount))
}

func (f *faults) span(field string, value Span) {
	f.require(value.Days >= 0 && value.Clock >= 0 && (value.Days > 0) != (value.Clock > 0), field,
		"must be a length of time above zero, such as 14d")
	f.require(value.ApproximateDays() <= maxSpanDays, field, "is too long; use at most %s days", human.Count(maxSpanDays))
}

func (f *faults) sendTime(t time.Time) {
	f.require(!t.IsZero(), "send_at", "is required: the time of the earliest send, such as 2026-03-02T09:00:00Z")
	f.require(t.Year() >= 1970 && t.Year() < 2200, "send_at", "is in the year %d; check the date", t.Year())
}

func segmentField(segment int, name string) string {
	return fmt.Sprintf("segments[%d].%s", segment, name)
}
