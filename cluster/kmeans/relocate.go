package kmeans

import (
	"cmp"
	"context"
	"math"
	"slices"

	"seglift/base/parallel"
	"seglift/cluster/internal/kernel"
	"seglift/cluster/space"
)

const (
	relocationRounds = 5
	// Each round tries the spare centre in this many segments, those with the highest costs.
	relocationTrials = 4
	// A round must lower the cost by this share, or it has only found the same segments again.
	relocationGain = 10 * tolerance
	fewPrototypes  = 10
)

// relocate escapes the trap that Lloyd's steps cannot leave: two centres in one group while another
// group needs a second. It frees the centre that is missed least and tries it in the costliest segments.
// It returns what was found before and what it finds, cheapest first.
func relocate(ctx context.Context, x *space.Matrix, found []solution) ([]solution, error) {
	for range relocationRounds {
		best := newLloyd(x, len(found[0].centres), found[0].centres)
		if err := best.assign(ctx); err != nil {
			return nil, err
		}
		starts := best.relocations()
		trials := make([]solution, len(starts))
		err := parallel.Each(ctx, len(trials), func(i int) (err error) {
			trials[i], err = solve(ctx, x, len(starts[i]), starts[i])
			return err
		})
		if err != nil {
			return nil, err
		}
		found = ranked(append(found, trials...))
		if found[0].cost >= best.cost()*(1-relocationGain) {
			break
		}
	}
	return found, nil
}

// relocations returns sets of centres in which the spare one splits another segment, toward its farthest row.
func (l *lloyd) relocations() (starts [][][]float32) {
	if len(l.centres) < 3 || l.cost() == 0 { // only at no cost can a segment be empty
		return nil
	}
	type candidate struct {
		segment, row int
		cost         float64
	}
	candidates := make([]candidate, len(l.centres))
	for i, label := range l.labels[:l.x.Len()] {
		c := &candidates[label]
		if c.cost == 0 || l.costs[i] > l.costs[c.row] {
			c.segment, c.row = int(label), i
		}
		c.cost += float64(l.x.Weight(i)) * float64(l.costs[i])
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.cost, a.cost) })

	for _, c := range candidates[:min(len(candidates), relocationTrials)] {
		if c.cost == 0 {
			break
		}
		rival := l.x.Row(c.row, nil)
		for j, middle := range l.centres[c.segment][:l.x.Numbers] {
			rival[j] = middle + (rival[j]-middle)/8 // near the middle, so as to take half of the rows
		}
		for _, spare := range l.spareCentres(c.segment) {
			start := slices.Clone(l.centres)
			start[spare], starts = rival, append(starts, start)
		}
	}
	return starts
}

// spareCentres returns the smaller of the two segments whose merger would cost least, by Ward's criterion,
// leaving one segment out. That criterion misjudges commonest levels, so a few prototypes are all tried.
func (l *lloyd) spareCentres(except int) []int32 {
	if len(l.x.Mismatch) > 0 && len(l.centres) <= fewPrototypes {
		return slices.Delete(space.AllRows(len(l.centres)), except, except+1)
	}
	spare := 0
	centres, inverseWeights := space.FromRows(l.x.Space, l.centres), make([]float32, len(l.centres))
	for c := range inverseWeights {
		inverseWeights[c] = float32(1 / l.tally.Weight(c))
	}
	infinity := float32(math.Inf(1))
	least := infinity
	var costs []float32
	for a, centre := range l.centres {
		costs = centres.Costs(centre, costs)
		kernel.DivideBySum(costs, inverseWeights, inverseWeights[a])
		costs[a], costs[except] = infinity, infinity
		if b := kernel.ArgMin(costs); a != except && costs[b] < least {
			spare, least = a, costs[b]
			if inverseWeights[b] > inverseWeights[a] {
				spare = b
			}
		}
	}
	return []int32{int32(spare)}
}
