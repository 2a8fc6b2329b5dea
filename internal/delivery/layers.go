package delivery

import (
	"context"
	"slices"

	"seglift/design"
	"seglift/internal/experiments"
	"seglift/internal/people"
	"seglift/internal/serving"
	"seglift/internal/snapshot"
	"seglift/randomize"
)

// stack is a lineup with its customers: a sheet for each layer, and the roll that says which one answers for whom.
// It does not depend on who may be contacted, so an unsubscribe leaves it as it is.
type stack struct {
	roll *serving.Roll
	// sheets begin with the running tests'. Any later one that answers for nobody is nil.
	sheets []*serving.Sheet
}

// stackKey keeps questions about a coming send from pushing out the stack that is being served.
type stackKey struct {
	slot    string
	isAhead bool
}

type stackVersion struct {
	lineup string
	files  people.Version
}

var stackMemo = snapshot.NewMemo[stackKey, stackVersion](func(s *stack) int { return s.roll.Size() + s.roll.IDs.Len() })

// slot returns a lineup's answers.
func (s *Service) slot(ctx context.Context, l *lineup) (*serving.Slot, error) {
	version, err := s.people.Version(ctx)
	if err != nil {
		return nil, err
	}
	stacked, err := stackMemo.Get(ctx, s.store, stackKey{l.slot, l.isAhead}, stackVersion{l.String(), version.OfFiles()},
		func(ctx context.Context) (*stack, error) { return s.stack(ctx, l) })
	if err != nil {
		return nil, err
	}
	slot := &serving.Slot{Roll: stacked.roll, Sheets: make([]*serving.Sheet, len(stacked.sheets))}
	for i, sheet := range stacked.sheets {
		if sheet == nil {
			continue
		}
		if slot.Sheets[i], err = s.withPeople(ctx, *sheet, l.holdout); err != nil {
			return nil, err
		}
	}
	slot.Running = slot.Sheets[:len(l.running)]
	if err := s.openDoors(ctx, l, slot); err != nil {
		return nil, err
	}
	slot.ShieldHoldouts()
	return slot, nil
}

func (s *Service) stack(ctx context.Context, l *lineup) (*stack, error) {
	sheets, err := s.layers(ctx, l)
	if err != nil {
		return nil, err
	}
	var files []string
	for _, sheet := range sheets {
		files = append(files, sheet.Files...)
	}
	known, err := s.people.Directory(ctx, files...)
	if err != nil {
		return nil, err
	}
	merged := known.Merge(files...)
	maker := serving.NewRollMaker(merged.Numbers)
	for i, sheet := range sheets {
		covers := sheet.Holds
		if sheet.RunID == "" {
			covers = func(row int) bool { return sheet.Placements[row] != randomize.Absent }
		}
		if maker.Add(sheet.Customers.IDs, merged.Of(sheet.Files...), covers) == 0 && i >= len(l.running) {
			sheets[i] = nil
		}
	}
	return &stack{maker.Roll(), sheets}, nil
}

// layers returns a lineup's sheets in the order of precedence.
func (s *Service) layers(ctx context.Context, l *lineup) (sheets []*serving.Sheet, _ error) {
	for _, c := range slices.Concat(l.running, l.rollouts) {
		sheet, err := s.claimSheet(ctx, c)
		if err != nil {
			return nil, err
		}
		sheet.OpenWaves, sheet.KeepsArms = slices.Max(c.waves), !c.IsRollout()
		sheets = append(sheets, sheet)
	}
	for _, list := range l.lists {
		listed, err := s.experiments.Listed(ctx, list)
		if err != nil {
			return nil, err
		}
		sheets = append(sheets, genericSheet(l.usual, listed, []string{list.DatasetID}))
	}
	for _, run := range l.unlisted {
		own, err := s.claimSheet(ctx, claim{Run: run})
		if err != nil {
			return nil, err
		}
		outside := experiments.Enrolment{Customers: own.Customers, Placements: slices.Clone(own.Placements)}
		for row, placement := range outside.Placements {
			if placement != randomize.Absent {
				outside.Placements[row] = randomize.LeftOut(randomize.NotSampled)
			}
		}
		sheets = append(sheets, genericSheet(l.usual, outside, own.Files))
	}
	return sheets, nil
}

// genericSheet is for customers in no arm.
func genericSheet(usual *design.Protocol, e experiments.Enrolment, files []string) *serving.Sheet {
	return &serving.Sheet{
		Files: files, Protocol: usual, Customers: e.Customers, Placements: e.Placements, Segments: slices.Repeat([]int{-1}, len(e.Names)),
	}
}
