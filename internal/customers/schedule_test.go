package customers

import (
	"testing"
	"time"
)

func TestRunsKeepTheirPlaceInTheCalendar(t *testing.T) {
	first := time.Date(2026, 1, 31, 5, 0, 0, 0, time.UTC) // a Saturday, 06:00 in Berlin
	for _, c := range []struct {
		every       Period
		after, want string
	}{
		{Daily, "2026-01-01T00:00:00Z", "2026-01-31T05:00:00Z"},
		{Daily, "2026-01-31T05:00:00Z", "2026-02-01T05:00:00Z"},
		{Daily, "2026-03-28T06:00:00Z", "2026-03-29T04:00:00Z"}, // the clocks go forward
		{Weekly, "2026-02-10T00:00:00Z", "2026-02-14T05:00:00Z"},
		{Monthly, "2026-02-01T00:00:00Z", "2026-02-28T05:00:00Z"},
		{Monthly, "2026-03-01T00:00:00Z", "2026-03-31T04:00:00Z"},
	} {
		after, _ := time.Parse(time.RFC3339, c.after)
		got := Timetable{Every: c.every, FirstAt: first, TimeZone: "Europe/Berlin"}.after(after).Format(time.RFC3339)
		if got != c.want {
			t.Errorf("every %s, after %s: got %s, want %s", c.every, c.after, got, c.want)
		}
	}
}
