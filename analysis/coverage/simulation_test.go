package coverage_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat/distuv"

	"seglift/analysis/coverage"
	"seglift/analysis/outcome"
	"seglift/design"
)

var logs = flag.Int("logs", 1000, "how many logs of each kind to simulate; docs/evidence/readouts.md has the figures for 5000")

// shop says how a simulated test's conversions come.
type shop struct {
	days, waves int
	// perDay is the usual number of buyers. Rush is how many more each send brings, in windows' worth, after a mean of rushDays.
	perDay, rush, rushDays float64
	// weekdays scales each of them, from Sunday. Swing is the spread of the logarithm of each day's own factor.
	weekdays [7]float64
	swing    float64
	// sale multiplies up to three days in a row.
	sale float64
	// daytime has nobody buy before 08:00 or after 20:00.
	daytime bool
	// history adds the pre-period to the export, which otherwise holds exactly the windows.
	history bool
}

var everyDay = [7]float64{1, 1, 1, 1, 1, 1, 1}

func between(random *rand.Rand, low, high float64) float64 {
	return low * math.Pow(high/low, random.Float64())
}

func pick[T any](random *rand.Rand, options ...T) T { return options[random.IntN(len(options))] }

func usualShop(random *rand.Rand) shop {
	return shop{
		days: pick(random, 7, 14, 14, 28), waves: 1, perDay: between(random, 10, 1000), weekdays: everyDay, swing: 0.15, sale: 1,
		daytime: random.IntN(2) == 0, history: random.IntN(2) == 0,
	}
}

func closeDays(s *shop, random *rand.Rand) {
	s.weekdays = pick(random, [7]float64{0, 1, 1, 1, 1, 1, 1}, [7]float64{0, 1, 1, 1, 1, 1, 0}, [7]float64{0.3, 1, 1, 1, 1, 1, 0.3})
}

func addRush(s *shop, random *rand.Rand) {
	s.rush, s.rushDays = between(random, 0.3, 5), between(random, 0.25, 3)
}

var kinds = []struct {
	name   string
	change func(*shop, *rand.Rand)
}{
	{"steady", func(*shop, *rand.Rand) {}},
	{"closed weekdays", closeDays},
	{"an early rush", addRush},
	{"sparse", func(s *shop, random *rand.Rand) { s.days, s.perDay = 14, between(random, 0.5, 10) }},
	{"1 to 5 days", func(s *shop, random *rand.Rand) { s.days, s.daytime = 1+random.IntN(5), false }},
	{"waves, each with a rush", func(s *shop, random *rand.Rand) { addRush(s, random); s.days, s.waves = 7, 3 }},
	{"uneven days", func(s *shop, _ *rand.Rand) { s.swing = 0.4 }},
	{"a sale", func(s *shop, random *rand.Rand) { s.days, s.sale = 14, between(random, 2, 10) }},
	{"closed, rushed and uneven", func(s *shop, random *rand.Rand) { closeDays(s, random); addRush(s, random); s.swing = 0.3 }},
}

// judge simulates a log hour by hour. Kept gives the share of conversions that it keeps at each point of the test, from 0 to 1.
func (s shop) judge(random *rand.Rand, kept func(at float64) float64) coverage.Finding {
	p := design.Defaults()
	p.SendAt = time.Date(2026, 3, 2+random.IntN(7), pick(random, 0, 9, 9, 18), 0, 0, 0, time.UTC)
	p.Window, p.Waves.Count = design.Span{Days: s.days}, s.waves
	hours, first := 24*s.days*s.waves, 0
	if s.history {
		first = -24 * s.days
	}
	saleStart, saleDays := random.IntN(s.days), 1+random.IntN(3)

	log, factor := &outcome.Log{Days: []outcome.Day{}}, 0.0
	for hour := first; hour < hours; hour++ {
		at := p.SendAt.Add(time.Duration(hour)*time.Hour + time.Hour/2)
		if at.Hour() == 0 || hour == first {
			factor = s.weekdays[at.Weekday()] * math.Exp(s.swing*random.NormFloat64())
			log.Days = append(log.Days, outcome.Day{Date: at.Format(time.DateOnly)})
		}
		rate := s.perDay / 24
		if hour >= 0 {
			if s.rush > 0 {
				rate += rate * s.rush * float64(s.days) / s.rushDays * math.Exp(-(float64(hour%(24*s.days))+0.5)/24/s.rushDays)
			}
			if day := hour/24 - saleStart; 0 <= day && day < saleDays {
				rate *= s.sale
			}
			rate *= kept((float64(hour) + 0.5) / float64(hours))
		}
		if s.daytime {
			rate *= 2
			if at.Hour() < 8 || at.Hour() >= 20 {
				rate = 0
			}
		}
		if rate*factor == 0 {
			continue
		}
		if buyers := int(distuv.Poisson{Lambda: rate * factor, Src: random}.Rand()); buyers > 0 {
			log.Days[len(log.Days)-1].Buyers += buyers
			log.Latest, log.LastConversion = &at, &at
		}
	}
	return coverage.Judge(p.Protocol(), s.waves-1, log, s.perDay*float64(s.days))
}

// failing returns the share of a kind's logs that are found to lack conversions.
func failing(kind int, change func(*shop), kept func(at float64) float64) float64 {
	random, failed := rand.New(rand.NewPCG(1, uint64(kind))), 0
	for range *logs {
		s := usualShop(random)
		kinds[kind].change(&s, random)
		change(&s)
		if found := s.judge(random, kept).Kind; found == coverage.Gap || found == coverage.Silence {
			failed++
		}
	}
	return float64(failed) / float64(*logs)
}

func TestCompleteLogsSeldomFail(t *testing.T) {
	for kind := range kinds {
		share := failing(kind, func(*shop) {}, func(float64) float64 { return 1 })
		t.Logf("%-26s %.2f%%", kinds[kind].name, 100*share)
		if share >= 0.01 {
			t.Errorf("%s: %.2f%% of complete logs fail", kinds[kind].name, 100*share)
		}
	}
}

func TestGapsAreCaught(t *testing.T) {
	gaps := []struct {
		name           string
		from, to, kept float64
		least          float64 // of a steady shop's
	}{
		{"first half", 0, 0.5, 0, 0.99}, {"middle half", 0.25, 0.75, 0, 0.99}, {"second half", 0.5, 1, 0, 0.99},
		{"three days", 5.0 / 14, 8.0 / 14, 0, 0.9}, {"90% of the second half", 0.5, 1, 0.1, 0.7},
	}
	for kind := range kinds {
		if kind > 0 && !testing.Verbose() {
			break // the other kinds only give the figures for the docs
		}
		var line strings.Builder
		fmt.Fprintf(&line, "%-26s", kinds[kind].name)
		for _, gap := range gaps {
			share := failing(kind, func(s *shop) {
				if s.waves == 1 && s.days >= 7 {
					s.days = 14
				}
			}, func(at float64) float64 {
				if gap.from <= at && at < gap.to {
					return gap.kept
				}
				return 1
			})
			fmt.Fprintf(&line, " %s %.0f%%;", gap.name, 100*share)
			if kind == 0 && share < gap.least {
				t.Errorf("%s: only %.1f%% are caught", gap.name, 100*share)
			}
		}
		t.Log(line.String())
	}
}
