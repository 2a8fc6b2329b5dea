package impact

import (
	"context"
	"slices"

	"seglift/analysis/programme"
	"seglift/design"
	"seglift/internal/experiments"
)

// stretch is a time in which a slot gave each customer one answer: a test's, a roll-out's, or else the generic campaign.
type stretch struct {
	*ledger
	design.Period
	// share is its part of the slot's sends.
	share float64
	// tests are those registered by its start.
	tests    []*experiments.Record
	answered []bool
	// layers are kept from one stretch to the next, by the id of their run or their list.
	layers map[string]*layer
}

// layer is whom a test, a roll-out or a list would answer for, and at what cost.
type layer struct {
	// version changes when the answers do.
	version string
	// kindOf holds, by person, a position in costs. It is 0 for those who get no answer here, or are not reached.
	kindOf []int32
	costs  []design.Costs

	// A roll-out's layer is filled again from these. persons are its customers' rows in the population.
	replay  func(then *experiments.Run) (experiments.Enrolment, error)
	persons []int32
}

// layerOf returns a layer, which it empties and fills unless it is of this version already.
func (s *stretch) layerOf(id, version string, fill func(*layer) error) (*layer, error) {
	l := s.layers[id]
	if l == nil {
		l = &layer{kindOf: make([]int32, s.people.Len())}
		s.layers[id] = l
	}
	if l.version == version {
		return l, nil
	}
	clear(l.kindOf)
	l.version, l.costs = version, make([]design.Costs, 1)
	return l, fill(l)
}

// cover gives a person a kind of answer, unless they have one or are not reached.
func (s *stretch) cover(l *layer, person int32, kind int) {
	if s.people.isReached(person) && l.kindOf[person] == 0 {
		l.kindOf[person] = int32(kind)
	}
}

// coverArms fills a layer with those of a run's customers who are sent their arm.
func (s *stretch) coverArms(l *layer, p *placed, isSent func(row int) bool) {
	protocol := p.run.Protocol
	for segment := range protocol.Segments {
		for arm := range protocol.Segments[segment].Arms {
			l.costs = append(l.costs, costsOf(protocol, segment, arm))
		}
	}
	for row, placement := range p.Placements {
		if isSent(row) {
			s.cover(l, p.persons[row], 1+int(p.Segments[row])*len(protocol.Actions)+placement.Arm())
		}
	}
}

// answer lets a layer answer for those who have no answer yet, and adds what that costs to a charge.
func (s *stretch) answer(l *layer, to *charge) {
	for _, purchase := range s.during(s.Period) {
		if !s.answered[purchase.Row] {
			to.Offers += l.costs[l.kindOf[purchase.Row]].Offer
		}
	}
	people, answered := make([]int, len(l.costs)), s.answered
	for person, kind := range l.kindOf {
		if kind != 0 && !answered[person] {
			answered[person] = true
			people[kind]++
		}
	}
	for kind, costs := range l.costs {
		to.eachSend += s.share * float64(people[kind]) * costs.Extra
	}
}

// skipTested passes over those whom a running test has, since [ledger.addTest] charges them.
func (s *stretch) skipTested(ctx context.Context) error {
	for _, r := range s.tests {
		if !servedPeriod(r).Contains(s.Start) {
			delete(s.layers, r.ID)
			continue
		}
		tested, err := s.layerOf(r.ID, r.ID, func(l *layer) error {
			placed, err := s.placed(ctx, s.people, r.Run())
			if err != nil {
				return err
			}
			waves := wavesSent(r)
			s.coverArms(l, placed, func(row int) bool { return placed.isSent(row, waves) })
			return nil
		})
		if err != nil {
			return err
		}
		s.answer(tested, new(charge))
	}
	return nil
}

func (s *stretch) addRollouts(ctx context.Context) error {
	rolledOut := slices.DeleteFunc(slices.Clone(s.tests), func(r *experiments.Record) bool { return !s.lifeOfRollout(r).Contains(s.Start) })
	slices.SortStableFunc(rolledOut, func(a, b *experiments.Record) int { return b.Rollout.At.Compare(a.Rollout.At) })
	for _, r := range rolledOut {
		then := r.RolloutAt(s.Start)
		served, err := s.layerOf(then.ID, then.String(), func(l *layer) error { return s.coverRollout(ctx, l, r, then) })
		if err != nil {
			return err
		}
		s.answer(served, s.chargeOf(programme.Rollout, r.ID, r.Plan))
	}
	return nil
}

func (s *stretch) coverRollout(ctx context.Context, l *layer, r *experiments.Record, then *experiments.Run) (err error) {
	if l.replay == nil {
		if l.persons, err = s.personsOf(ctx, s.people, r.RolloutRun()); err != nil {
			return err
		}
		if l.replay, err = s.from.Experiments.Replay(ctx, r); err != nil {
			return err
		}
	}
	served, err := l.replay(then)
	if err != nil {
		return err
	}
	s.coverArms(l, &placed{served.For(then.Protocol), then, l.persons}, func(row int) bool { return served.Placements[row].Enrolled() })
	return nil
}

// addGeneric charges the rest of the slot's lists, at the cost in the plan that names that campaign.
func (s *stretch) addGeneric(ctx context.Context) error {
	usual := usualAt(s.tests, s.Start)
	cost := genericCost(usual.Plan)
	if cost == 0 {
		return nil
	}
	versions, err := s.versions(ctx)
	if err != nil {
		return err
	}
	for listID, datasetID := range versions {
		listed, err := s.layerOf(listID, datasetID, func(l *layer) error { return s.coverList(ctx, l, datasetID) })
		if err != nil {
			return err
		}
		listed.costs = []design.Costs{{}, {Extra: cost}}
		s.answer(listed, s.chargeOf(programme.Generic, "", usual.Plan))
	}
	return nil
}

func (s *stretch) coverList(ctx context.Context, l *layer, datasetID string) error {
	ids, err := s.from.Customers.IDs(ctx, datasetID)
	if err != nil {
		return err
	}
	group, err := s.from.People.Group(ctx, datasetID)
	if err != nil {
		return err
	}
	suppressed := group.Suppressed()
	for row, person := range s.people.find(ids, group) {
		if !suppressed[row] {
			s.cover(l, person, 1)
		}
	}
	return nil
}

// versions returns the dataset that was the latest of each of the tests' lists, by the list's id.
func (s *stretch) versions(ctx context.Context) (map[string]string, error) {
	tested, lists := map[string]bool{}, map[string]bool{}
	for _, r := range s.tests {
		if r.SegmentationID == nil || tested[*r.SegmentationID] {
			continue
		}
		tested[*r.SegmentationID] = true
		segmentation, err := s.from.Segments.FrozenSegmentation(ctx, *r.SegmentationID)
		if err != nil {
			return nil, err
		}
		dataset, err := s.db.Dataset(ctx, segmentation.DatasetID)
		if err != nil {
			return nil, err
		}
		lists[dataset.ListID] = true
	}
	latest := map[string]string{}
	for _, dataset := range s.people.datasets {
		if lists[dataset.ListID] && !dataset.CreatedAt.After(s.Start) {
			latest[dataset.ListID] = dataset.ID
		}
	}
	return latest, nil
}
