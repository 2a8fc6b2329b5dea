package drift

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"seglift/cluster"
	"seglift/table/tablefile"
)

// The index is the sum of the two Kullback–Leibler divergences, and χ² with two degrees of freedom has the quantile −2 ln α.
func TestIndexAgreesWithClosedForms(t *testing.T) {
	got := pairedCounts{then: []int{500, 300, 0, 200}, now: []int{400, 350, 0, 450}}.index(0.05)
	if math.Abs(got.PSI-0.177277439210) > 1e-9 || math.Abs(got.Chance-0.010969144616) > 1e-9 || got.Level != Shifting {
		t.Errorf("got %+v", got)
	}
}

// population says how customers are drawn.
type population struct{ spend, members, online float64 }

var usual = population{members: 0.97, online: 0.5}

func (p population) draw(t *testing.T, n int, seed uint64) Customers {
	random := rand.New(rand.NewPCG(seed, 1))
	var text strings.Builder
	text.WriteString("customer_id,spend,visits,member,channel\n")
	for i := range n {
		channel := "store"
		if random.Float64() < p.online {
			channel = "online"
		}
		fmt.Fprintf(&text, "c%d,%.2f,%.2f,%t,%s\n",
			i, 100+10*(p.spend+random.NormFloat64()), 20+random.NormFloat64(), random.Float64() < p.members, channel)
	}
	file, err := tablefile.OpenReader(strings.NewReader(text.String()), "customers.csv", tablefile.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	customers, err := file.Read(t.Context(), tablefile.Want{})
	if err != nil {
		t.Fatal(err)
	}
	return Customers{Table: customers, AsOf: time.Unix(0, 0)}
}

func measure(t *testing.T, then, now Customers) *Drift {
	placed, err := cluster.Fit(t.Context(), then.Table, cluster.Config{K: 3, Restarts: 1}, cluster.AsAsked)
	if err != nil {
		t.Fatal(err)
	}
	scores, err := placed.Model.Score(t.Context(), now.Table, now.AsOf)
	if err != nil {
		t.Fatal(err)
	}
	then.Labels, now.Labels = placed.Labels, scores.Labels
	d, err := Measure(placed.Model, then, now)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestTheColumnThatChangedIsNamed(t *testing.T) {
	for _, c := range []struct {
		now    population
		level  Level
		column string
	}{
		{usual, Stable, ""},
		{population{0.4, 0.97, 0.5}, Shifting, "spend"}, // a normal that moves by d has an index of about d²
		{population{0.8, 0.97, 0.5}, Drifted, "spend"},
		{population{0, 0.6, 0.5}, Drifted, "member"},
		{population{0, 0.97, 0.9}, Drifted, "channel"},
	} {
		d := measure(t, usual.draw(t, 4000, 1), c.now.draw(t, 4000, 2))
		if d.Level != c.level || c.column != "" && d.Features[0].Column != c.column {
			t.Errorf("%+v: got %+v", c.now, d)
		}
	}
}

func TestChanceIsNotDriftInASmallList(t *testing.T) {
	const draws = 100
	alarms := 0
	for seed := range uint64(draws) {
		if measure(t, usual.draw(t, 80, 2*seed), usual.draw(t, 80, 2*seed+1)).Level != Stable {
			alarms++
		}
	}
	if alarms > 2*alpha*draws {
		t.Errorf("%d of %d unchanged populations were not called stable", alarms, draws)
	}
}
