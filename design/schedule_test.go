package design

import (
	"strings"
	"testing"
	"time"
)

func instant(t *testing.T, text string) time.Time {
	t.Helper()
	parsed, err := time.Parse(time.RFC3339, text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestWindowsAreCalendarDaysOfThePlansZone(t *testing.T) {
	// New York's clocks go forward on 8 March 2026.
	p := mustParse(t, edited("2026-03-02T09:00:00Z", "2026-03-02 09:00")+"time_zone: America/New_York\nwaves: {count: 2, every: 21d}")
	for name, c := range map[string]struct {
		got        Period
		start, end string
	}{
		"first wave":  {p.Schedule().WindowOf(0), "2026-03-02T14:00:00Z", "2026-03-16T13:00:00Z"},
		"second wave": {p.Schedule().WindowOf(1), "2026-03-23T13:00:00Z", "2026-04-06T13:00:00Z"},
		"whole test":  {p.Period(), "2026-03-02T14:00:00Z", "2026-04-06T13:00:00Z"},
		"pre-period":  {p.Schedule().PrePeriod(), "2026-02-16T14:00:00Z", "2026-03-02T14:00:00Z"},
	} {
		if !c.got.Start.Equal(instant(t, c.start)) || !c.got.End.Equal(instant(t, c.end)) {
			t.Errorf("%s: %v", name, c.got)
		}
	}
	first := p.Schedule().WindowOf(0)
	if !first.Contains(first.Start) || first.Contains(first.End) || first.Overlaps(Period{first.End, p.Period().End}) ||
		!first.Overlaps(p.Period()) {
		t.Error("a window includes its start and excludes its end")
	}
	for now, want := range map[time.Time][2]int{
		first.Start.Add(-1): {0, 0}, first.Start: {1, 0}, first.End: {1, 1}, p.Schedule().WindowOf(1).Start: {2, 1}, p.Period().End: {2, 2},
	} {
		if got := [2]int{p.Schedule().WavesSent(now), p.Schedule().LooksDone(now)}; got != want {
			t.Errorf("at %v: sent and looked at %v, want %v", now, got, want)
		}
	}
}

func TestASkippedMidnightStaysInItsDay(t *testing.T) {
	// Santiago's clocks go from midnight to one on 8 September 2024.
	from := func(day string) Period {
		return mustParse(t, edited("2026-03-02T09:00:00Z", day)+"time_zone: America/Santiago").Schedule().WindowOf(0)
	}
	want := instant(t, "2024-09-08T04:00:00Z")
	if end, start := from("2024-08-25").End, from("2024-09-08").Start; !end.Equal(want) || !start.Equal(want) {
		t.Errorf("the day begins at %v as an end, and at %v as a send", end, start)
	}
}

func TestSendInTheRepeatedHour(t *testing.T) {
	p := mustParse(t, edited("2026-03-02T09:00:00Z", "2026-11-01T06:30:00Z")+"time_zone: America/New_York")
	if got := p.Schedule().WindowOf(0).Start; !got.Equal(p.SendAt) {
		t.Errorf("the window starts at %v", got)
	}
}

func TestAmendingTheSendTime(t *testing.T) {
	p := mustParse(t, minimal)
	hours := func(n float64) time.Time { return p.SendAt.Add(time.Duration(n * float64(time.Hour))) }
	var unsent time.Time
	for name, c := range map[string]struct {
		to, now, firstSent time.Time
		retrospective      bool
	}{
		"postponed":                  {hours(48), hours(-1), unsent, false},
		"postponed after a slip":     {hours(48), hours(5), unsent, false},
		"brought forward":            {hours(-2), hours(-5), unsent, false},
		"to the minute of the log":   {hours(3), hours(30), hours(3).Add(40 * time.Second), false},
		"to the past, with no log":   {hours(3), hours(30), unsent, true},
		"to the future, once sent":   {hours(48), hours(5), hours(0), true},
		"to a time the log disputes": {hours(9), hours(30), hours(3), true},
	} {
		amendment, err := p.Amend(c.to, "the creative was late", c.now, c.firstSent)
		if err != nil {
			t.Fatal(err)
		}
		amendments := []Amendment{amendment}
		if why := p.Retrospective(hours(-24), false, amendments); (why != "") != c.retrospective {
			t.Errorf("%s: retrospective because %q", name, why)
		}
		if !p.Amended(amendments).SendAt.Equal(c.to) {
			t.Errorf("%s: the send did not move", name)
		}
	}
	if _, err := p.Amend(hours(48), " ", hours(0), unsent); err == nil {
		t.Error("amended with no reason")
	}
	logged, _ := p.Amend(hours(-30), "it went out early", hours(1), hours(-30))
	if p.Retrospective(hours(1), false, nil) == "" || p.Retrospective(hours(-1), true, nil) == "" ||
		p.Retrospective(hours(-24), false, []Amendment{logged}) == "" {
		t.Error("a test imported, or registered after its send, is retrospective")
	}
}

func TestSpansAreReadAsPeopleWriteThem(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"48 hours": 48 * time.Hour, "1 Hour": time.Hour, "1.5 hrs": 90 * time.Minute, "36 h": 36 * time.Hour,
		"5 minutes": 5 * time.Minute, "90m": 90 * time.Minute, "1m0s": time.Minute,
	} {
		if got, err := ParseSpan(text); err != nil || got != (Span{Clock: want}) {
			t.Errorf("%q is %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"1m", "3 M", "12m", "1 month", "2mo"} {
		if got, err := ParseSpan(text); err == nil || !strings.Contains(err.Error(), "30d") {
			t.Errorf("%q is %v, %v", text, got, err)
		}
	}
}
