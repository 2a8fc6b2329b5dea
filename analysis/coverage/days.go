package coverage

import (
	"slices"
	"time"

	"seglift/analysis/outcome"
	"seglift/design"
)

type day struct {
	start  time.Time
	buyers int
	kind   dayKind
	// sends counts those made by the day's end.
	sends int
}

// dayKind says how much of a day lies in the test's windows. Only a whole day can be found wanting,
// since an export may begin at the send and stop at the window's end. Any day helps to predict the others.
// Once a triggered test's entries have ended its buyers die down, so none of those days is whole.
type dayKind int

const (
	earlier dayKind = iota
	partial
	whole
)

// daysOf lists the days of the windows up to a look, after those of the pre-period that the log covers.
func daysOf(p *design.Protocol, look int, counted []outcome.Day) []day {
	buyers := map[string]int{}
	for _, d := range counted {
		buyers[d.Date] = d.Buyers
	}
	zone, end := p.Location(), p.WindowOf(look).End
	year, month, date := p.PrePeriod().Start.In(zone).Date()

	var before, during []day
	for start := outcome.StartOfDay(year, month, date, zone); start.Before(end); {
		date++
		next := outcome.StartOfDay(year, month, date, zone)
		d := day{start: start, buyers: buyers[start.Format(time.DateOnly)], sends: p.WavesSent(next.Add(-1))}
		switch inside := timeInWindows(p, look, start, next); {
		case inside == next.Sub(start) && (!p.IsTriggered() || !next.After(p.Entries().End)):
			d.kind = whole
			during = append(during, d)
		case inside > 0:
			d.kind = partial
			during = append(during, d)
		case during == nil:
			before = append(before, d)
		}
		start = next
	}

	// A few strays before the send are no history, and would predict that nobody buys.
	first, last := boundsOfBuyers(before)
	before = before[first:last]
	if active := len(before) - countEmpty(before); 2*active <= len(before) || active < neighbours {
		return during
	}
	return slices.Concat(before, during)
}

// timeInWindows returns how much of [from, to) lies in the windows up to a look.
func timeInWindows(p *design.Protocol, look int, from, to time.Time) (inside time.Duration) {
	for wave := range look + 1 {
		window := p.WindowOf(wave)
		start := slices.MaxFunc([]time.Time{from, window.Start}, time.Time.Compare)
		end := slices.MinFunc([]time.Time{to, window.End}, time.Time.Compare)
		if start.Before(end) {
			inside, from = inside+end.Sub(start), end
		}
	}
	return inside
}

// boundsOfBuyers returns the shortest range of days that holds every buyer.
func boundsOfBuyers(days []day) (lo, hi int) {
	hi = len(days)
	for hi > 0 && days[hi-1].buyers == 0 {
		hi--
	}
	for lo < hi && days[lo].buyers == 0 {
		lo++
	}
	return lo, hi
}

func count(days []day, kind dayKind) (n int) {
	for _, d := range days {
		if d.kind == kind {
			n++
		}
	}
	return n
}

func countEmpty(days []day) (n int) {
	for _, d := range days {
		if d.buyers == 0 {
			n++
		}
	}
	return n
}

// closedWeekdays returns the weekdays that, even at their busiest, have under half the buyers of the median weekday at its busiest.
// Of weekdays that are seen only once, two may be a weekend, and more are not excused.
func closedWeekdays(days []day) []time.Weekday {
	const weekend = 2
	var busiest, times [7]int
	for _, d := range days {
		busiest[d.start.Weekday()] = max(busiest[d.start.Weekday()], d.buyers)
		if d.kind != partial {
			times[d.start.Weekday()]++
		}
	}
	var seen []int
	for weekday, buyers := range busiest {
		if times[weekday] > 0 {
			seen = append(seen, buyers)
		}
	}
	if seen == nil {
		return nil
	}
	slices.Sort(seen)
	median := seen[len(seen)/2]

	var often, once []time.Weekday
	for weekday := range time.Weekday(7) {
		switch {
		case 2*busiest[weekday] >= median || times[weekday] == 0:
		case times[weekday] == 1:
			once = append(once, weekday)
		default:
			often = append(often, weekday)
		}
	}
	if len(once) > weekend {
		return often
	}
	return slices.Sorted(slices.Values(slices.Concat(often, once)))
}

func without(days []day, closed []time.Weekday) []day {
	return slices.DeleteFunc(slices.Clone(days), func(d day) bool { return slices.Contains(closed, d.start.Weekday()) })
}
