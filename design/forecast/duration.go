package forecast

import (
	"math"

	"seglift/design"
)

// Duration says how long a triggered test takes, in days.
type Duration struct {
	// Entries is how long the plan lets customers enter, and Window how long the last of them is then followed.
	Entries float64 `json:"entry_days"`
	Window  float64 `json:"window_days"`
	// EntriesNeeded is the most that a confirmatory segment needs, and Needed that and the window.
	// They are nil unless every such segment has its [Segment.EntryDays].
	EntriesNeeded *int `json:"entry_days_needed"`
	Needed        *int `json:"days_needed"`
}

// timeEntries works out how many days each segment takes to reach the size that shows a lift to pay.
func (f *Forecast) timeEntries(p *design.Protocol) {
	entries := p.Entries()
	f.Duration = &Duration{Entries: entries.End.Sub(entries.Start).Hours() / 24, Window: p.Window.ApproximateDays()}
	longest, allKnown := 0, true
	for i, planned := range p.Plan.Segments {
		s := &f.Segments[i]
		switch {
		case planned.EntriesPerDay == 0:
			f.warn("no_entry_rate", "To see how many days segment %q takes, say how many of its customers enter on an average day.", s.Name)
		case s.CustomersToClear != nil:
			s.EntryDays = new(daysToEnter(*s.CustomersToClear, planned.EntriesPerDay))
		}
		switch {
		case s.Exploratory:
		case s.EntryDays == nil:
			allKnown = false
		default:
			longest = max(longest, *s.EntryDays)
		}
	}
	if allKnown && longest > 0 {
		f.Duration.EntriesNeeded, f.Duration.Needed = &longest, new(longest+int(math.Ceil(f.Duration.Window)))
	}
}

func daysToEnter(customers int, perDay float64) int {
	return int(min(math.Ceil(float64(customers)/perDay), design.MaxCount))
}
