package design

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"seglift/base/problem"
	"seglift/table/notation"
)

// Span is a length of time: calendar days, which keep the time of day across a change
// of the clocks, or else a fixed duration.
type Span struct {
	Days  int
	Clock time.Duration
}

var (
	calendarSpan = regexp.MustCompile(`^(\d{1,6}) ?(?:d|days?|(w|weeks?))$`)
	clockSpan    = regexp.MustCompile(`^([\d.]+) ?(?:(h)(?:rs?|ours?)?|(m)in(?:ute)?s?)$`)
	// Few mean "3m" as three minutes.
	monthSpan = regexp.MustCompile(`^(?:(?:1?\d|2[0-4]) ?m|\d+ ?mo(?:nths?)?)$`)
)

// ParseSpan reads days, weeks, hours or minutes, as in "14d", "2 weeks" or "48 hours", or a Go duration such as "1h30m".
func ParseSpan(text string) (Span, error) {
	lower := strings.ToLower(strings.TrimSpace(text))
	if match := calendarSpan.FindStringSubmatch(lower); match != nil {
		days, _ := strconv.Atoi(match[1])
		if match[2] != "" {
			days *= 7
		}
		return Span{Days: days}, nil
	}
	if monthSpan.MatchString(lower) {
		return Span{}, problem.Invalid.Errorf("%.40q is not clear: months differ in length, so write them in days, as in 30d, "+
			"and write minutes as in 5 minutes", text)
	}
	clock, err := time.ParseDuration(clockSpan.ReplaceAllString(lower, "$1$2$3"))
	if err != nil {
		return Span{}, problem.Invalid.Errorf("%.40q is not a length of time; write whole days as 14d, or hours as 36h", text)
	}
	return Span{Clock: clock}, nil
}

// String writes the span as [ParseSpan] reads it.
func (s Span) String() string {
	switch {
	case s.Clock == 0:
		return strconv.Itoa(s.Days) + "d"
	case s.Clock%time.Hour == 0:
		return strconv.Itoa(int(s.Clock/time.Hour)) + "h"
	default:
		return s.Clock.String()
	}
}

// MarshalText writes the span's String.
func (s Span) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText is [ParseSpan].
func (s *Span) UnmarshalText(text []byte) (err error) {
	*s, err = ParseSpan(string(text))
	return err
}

// After returns the time one span after t, counting days in t's zone.
func (s Span) After(t time.Time) time.Time { return s.times(1, t) }

// Before returns the time one span before t, counting days in t's zone.
func (s Span) Before(t time.Time) time.Time { return s.times(-1, t) }

func (s Span) times(n int, t time.Time) time.Time {
	if days := n * s.Days; days != 0 { // adding no days would still move a time in the hour that the clocks repeat
		t = notation.WhenClocksShow(notation.ClockOf(t).AddDate(0, 0, days), t.Location())
	}
	return t.Add(time.Duration(n) * s.Clock)
}

// ApproximateDays takes every day to have 24 hours.
func (s Span) ApproximateDays() float64 { return float64(s.Days) + s.Clock.Hours()/24 }

// ParseTime reads a send time as a person typed it. Without an offset, it is in the given zone.
func ParseTime(text string, zone *time.Location) (time.Time, error) {
	t, err := notation.ParseTime(text, time.UTC)
	switch {
	case err != nil:
		return time.Time{}, err
	case t.DateOnly || t.NoOffset:
		return notation.WhenClocksShow(t.Time(), zone), nil
	default:
		return t.Time().In(zone), nil
	}
}

// Period runs from Start up to, but not including, End.
type Period struct {
	Start time.Time `json:"start"`
	End   time.Time `json:"end"`
}

// Contains reports whether an instant lies in the period.
func (w Period) Contains(t time.Time) bool { return !t.Before(w.Start) && t.Before(w.End) }

// Overlaps reports whether two periods share an instant.
func (w Period) Overlaps(other Period) bool {
	return w.Start.Before(other.End) && other.Start.Before(w.End)
}

// zones remembers loaded zones by name: the standard library reads a file each time.
var zones sync.Map

func loadZone(name string) (*time.Location, bool) {
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location), true
	}
	zone, err := time.LoadLocation(name)
	if err != nil || name == "" || name == "Local" { // a plan must mean the same on every machine
		return time.UTC, false
	}
	zones.Store(name, zone)
	return zone, true
}

// Schedule says when each wave is sent, and for how long its outcomes count.
type Schedule struct {
	SendAt time.Time
	Window Span
	Waves  Waves
	// Trigger is nil unless each customer has a window of their own.
	Trigger *Trigger
	zone    *time.Location
}

// Schedule returns the plan's times.
func (p *Plan) Schedule() Schedule {
	return Schedule{p.SendAt, p.Window, p.Waves, p.Trigger, p.Location()}
}

// Period is that of the plan's schedule.
func (p *Plan) Period() Period { return p.Schedule().Period() }

// Location returns the plan's time zone.
func (p *Plan) Location() *time.Location {
	zone, _ := loadZone(p.TimeZone)
	return zone
}

// Location returns the zone in which days are counted.
func (s Schedule) Location() *time.Location { return s.zone }

// WindowOf returns the window of a wave. Waves count from 0, and a plan without waves has one.
// That of a triggered test spans the windows of all who can enter.
func (s Schedule) WindowOf(wave int) Period {
	if s.IsTriggered() {
		return Period{s.Entries().Start, s.LastWindowOf(wave).End}
	}
	send := s.waveInterval().times(wave, s.SendAt.In(s.zone))
	return Period{send, s.Window.After(send)}
}

func (s Schedule) waveInterval() Span {
	if s.Waves.Every == (Span{}) {
		return s.Window
	}
	return s.Waves.Every
}

// Period returns the time from the first send to the end of the last window.
func (s Schedule) Period() Period {
	return Period{s.WindowOf(0).Start, s.WindowOf(s.Waves.Count - 1).End}
}

// PrePeriod returns the one window before the first send, from which covariates are taken.
func (s Schedule) PrePeriod() Period {
	send := s.WindowOf(0).Start
	return Period{s.Window.Before(send), send}
}

// WavesSent returns how many waves' send times have come.
func (s Schedule) WavesSent(now time.Time) int {
	sent := 0
	for sent < s.Waves.Count && !now.Before(s.WindowOf(sent).Start) {
		sent++
	}
	return sent
}

// LooksDone returns how many waves' windows have ended.
func (s Schedule) LooksDone(now time.Time) int {
	done := 0
	for done < s.Waves.Count && !now.Before(s.WindowOf(done).End) {
		done++
	}
	return done
}
