package overview

import (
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
	mostLanes     = 5
	laneHeight    = 28 // pixels
)

// timeline draws slots over the weeks around now, which is in its middle.
type timeline struct {
	design.Period
	Rows []timelineRow
}

type timelineRow struct {
	Slot string
	Bars []timelineBar
	// Hidden counts the entries for which there was no lane.
	Hidden int
	Height int
}

type timelineBar struct {
	slotEntry
	X, Width string // in per cent of the row
	Y        int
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

// row puts each entry in the first lane that is free, the latest first, so that those which matter now are never the hidden ones.
func (t timeline) row(slot delivery.Slot) timelineRow {
	row := timelineRow{Slot: slot.Name}
	var freeUntil []time.Time // by lane
	for _, entry := range slices.Backward(slot.Entries) {
		lasts := design.Period{Start: entry.From, End: t.End}
		if entry.To != nil {
			lasts.End = *entry.To
		}
		if !lasts.Overlaps(t.Period) {
			continue
		}
		lane := slices.IndexFunc(freeUntil, func(until time.Time) bool { return !lasts.End.After(until) })
		switch {
		case lane >= 0:
			freeUntil[lane] = lasts.Start
		case len(freeUntil) < mostLanes:
			lane, freeUntil = len(freeUntil), append(freeUntil, lasts.Start)
		default:
			row.Hidden++
			continue
		}
		const narrowest = 0.8 // so that a test of an hour can be seen
		from, to := t.percent(lasts.Start), t.percent(lasts.End)
		x, width := fmt.Sprintf("%.2f%%", from), fmt.Sprintf("%.2f%%", max(to-from, narrowest))
		row.Bars = append(row.Bars, timelineBar{slotEntry{entry}, x, width, lane * laneHeight})
	}
	row.Height = max(len(freeUntil), 1) * laneHeight
	return row
}

func (t timeline) percent(at time.Time) float64 {
	return min(max(100*at.Sub(t.Start).Seconds()/t.End.Sub(t.Start).Seconds(), 0), 100)
}
