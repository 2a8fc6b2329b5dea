package overview

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"seglift/base/human"
	"seglift/design"
	"seglift/internal/delivery"
)

const (
	// timelineReach is how far a timeline looks back, and how far ahead.
	timelineReach = 6 * 7 * 24 * time.Hour
	mostBars      = 4 // of one slot
)

// timeline draws slots over the weeks around now, which is in its middle.
type timeline struct {
	design.Period
	Rows []timelineRow
}

type timelineRow struct {
	Slot string
	Bars []timelineBar
	// Hidden counts the entries for which there was no room.
	Hidden int
}

type timelineBar struct {
	slotEntry
	X, Width string // in per cent of the row
}

// slotEntry is a test or a roll-out in its slot.
type slotEntry struct{ *delivery.Entry }

func (e slotEntry) Title() string {
	if e.Rollout {
		return "Roll-out of " + e.Name
	}
	return e.Name
}

func (e slotEntry) Path() string { return "/experiments/" + e.ExperimentID }

func (e slotEntry) When() string {
	if e.To == nil {
		return "From " + human.Time(e.From)
	}
	return human.Time(e.From) + " to " + human.Time(*e.To)
}

func newTimeline(slots []delivery.Slot, now time.Time) timeline {
	t := timeline{Period: design.Period{Start: now.Add(-timelineReach), End: now.Add(timelineReach)}}
	for _, slot := range slots {
		t.Rows = append(t.Rows, t.row(slot))
	}
	return t
}

// row has a bar for each entry within reach, the latest first. Those that have ended are the first to be hidden.
func (t timeline) row(slot delivery.Slot) timelineRow {
	var open, ended []timelineBar
	for _, entry := range slices.Backward(slot.Entries) {
		lasts := design.Period{Start: entry.From, End: *cmp.Or(entry.To, &t.End)}
		if !lasts.Overlaps(t.Period) {
			continue
		}
		const narrowest = 0.8 // so that a test of an hour can be seen
		from, to := t.percent(lasts.Start), t.percent(lasts.End)
		bar := timelineBar{slotEntry{entry}, fmt.Sprintf("%.2f%%", from), fmt.Sprintf("%.2f%%", max(to-from, narrowest))}
		if entry.Status == delivery.Ended {
			ended = append(ended, bar)
		} else {
			open = append(open, bar)
		}
	}
	bars := slices.Concat(open, ended)
	shown := min(len(bars), mostBars)
	return timelineRow{Slot: slot.Name, Bars: bars[:shown], Hidden: len(bars) - shown}
}

func (t timeline) percent(at time.Time) float64 {
	return min(max(100*at.Sub(t.Start).Seconds()/t.End.Sub(t.Start).Seconds(), 0), 100)
}
