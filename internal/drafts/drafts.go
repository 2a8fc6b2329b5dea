package drafts

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"seglift/base/problem"
	"seglift/design"
	"seglift/internal/experiments"
	"seglift/storage"
	"seglift/table"
	"seglift/table/vocabulary"
)

// Draft is a plan for some frozen segments.
type Draft struct {
	SegmentationID string
	Plan           *design.Plan
	// ExcludeRollouts leaves out the customers of standing roll-outs. Otherwise the test draws on
	// both of their groups, so that either way the two stay comparable.
	ExcludeRollouts bool
	// Replaces may name the [Draft.Version] that this one was made from. Saving then refuses to overwrite any other.
	Replaces string
}

// Version differs between any two drafts that differ.
func (d Draft) Version() string { return d.Plan.Fingerprint(strconv.FormatBool(d.ExcludeRollouts)) }

// ErrDraftChanged matches the refusal to overwrite a draft that someone else has saved meanwhile.
const ErrDraftChanged problem.Code = "draft_changed"

func draftOf(r *experiments.Record) Draft {
	return Draft{SegmentationID: *r.SegmentationID, Plan: r.Plan, ExcludeRollouts: r.ExcludeRollouts}
}

// Defaults returns the starting point for a test of some frozen segments, and stores nothing.
func (s *Service) Defaults(ctx context.Context, segmentationID string) (Draft, error) {
	frozen, err := s.segments.Frozen(ctx, segmentationID)
	if err != nil {
		return Draft{}, err
	}
	plan := design.Defaults()
	plan.Window = design.Span{Days: 14}
	for label, name := range frozen.Names {
		if frozen.Noise[label] {
			plan.Untested = append(plan.Untested, name)
		} else {
			plan.Segments = append(plan.Segments, design.Segment{Name: name})
		}
	}
	draft := Draft{SegmentationID: segmentationID, Plan: &plan}
	return draft, s.SuggestHousehold(ctx, draft)
}

// SuggestHousehold has a plan that names no household column use the customers' own, if they have one with a usual name.
func (s *Service) SuggestHousehold(ctx context.Context, draft Draft) error {
	segmentation, err := s.segments.FrozenSegmentation(ctx, draft.SegmentationID)
	if err != nil || draft.Plan.Household != "" {
		return err
	}
	stored, err := s.customers.Stored(ctx, segmentation.DatasetID)
	if err != nil {
		return err
	}
	field := stored.Header().Find(vocabulary.HouseholdNames...)
	if field == nil || field.Name == stored.IDColumn {
		return nil
	}
	column, err := stored.Column(ctx, field.Name)
	if err != nil {
		return err
	}
	// With more members than this on average, the values are sizes or kinds of household, and not ids.
	const mostMembers = 10
	codes, distinct := table.Distinct(column.IDs())
	members := len(slices.DeleteFunc(codes, func(code int32) bool { return code < 0 }))
	if members > 0 && members <= mostMembers*distinct.Len() {
		draft.Plan.Household = field.Name
	}
	return nil
}

// Save stores a draft, which may be half filled, under an id or, if that is empty, as a new experiment.
func (s *Service) Save(ctx context.Context, id string, draft Draft) (*experiments.Experiment, error) {
	if _, err := s.segments.FrozenSegmentation(ctx, draft.SegmentationID); err != nil {
		return nil, err
	}
	// What is stored must open again, or it would take the list of experiments with it.
	text, err := draft.Plan.MarshalJSON()
	if err != nil {
		return nil, problem.Invalid.Errorf("the plan holds a number or a time that is out of range; correct it")
	}
	if draft.Plan, err = design.Decode(text); err != nil {
		return nil, err
	}
	e := &storage.Experiment{ID: storage.NewID("exp"), CreatedAt: s.db.Now()}
	err = s.db.WriteLocked(ctx, storage.RegistrationLock, func(ctx context.Context) error {
		if id != "" {
			r, err := s.drafted(ctx, id)
			if err != nil {
				return err
			}
			if stored := draftOf(r).Version(); draft.Replaces != "" && stored != draft.Replaces && stored != draft.Version() {
				return ErrDraftChanged.Mark(problem.Conflict.Errorf("this draft was changed elsewhere after you opened it; " +
					"reload it to see that version"))
			}
			e = r.Experiment
		}
		e.SegmentationID, e.Plan, e.ExcludeRollouts = &draft.SegmentationID, draft.Plan, draft.ExcludeRollouts
		if err := s.db.SaveExperiment(ctx, e); err != nil || id != "" { // a form saves at every pause in typing
			return err
		}
		return s.db.Audit(ctx, "experiment.draft", e.ID, e.Plan.Name)
	})
	if err != nil {
		return nil, err
	}
	return s.experiments.Get(ctx, e.ID)
}

// Copy stores a new draft with the plan of another test, to be sent at a new time.
func (s *Service) Copy(ctx context.Context, id string) (*experiments.Experiment, error) {
	r, err := s.experiments.Record(ctx, id)
	if err != nil {
		return nil, err
	}
	if r.SegmentationID == nil {
		return nil, problem.Conflict.Errorf("%q was imported with its own segments, which no other test can use; plan a new test", r.Plan.Name)
	}
	draft := draftOf(r)
	draft.Plan = r.Protocol.Plan.WithSizes(make([]int, len(r.Plan.Segments)))
	draft.Plan.Name = strings.TrimSpace("Copy of " + r.Plan.Name)
	// The same weekday and time of day, in the first week that is still to come.
	sendAt := draft.Plan.SendAt.In(draft.Plan.Location())
	for !sendAt.IsZero() && !sendAt.After(s.db.Now()) {
		sendAt = sendAt.AddDate(0, 0, 7)
	}
	draft.Plan.SendAt = sendAt
	if err := s.moveToLatest(ctx, &draft); err != nil {
		return nil, err
	}
	return s.Save(ctx, "", draft)
}

// moveToLatest puts a draft on the latest version of its list, which may or may not have customers in no segment.
func (s *Service) moveToLatest(ctx context.Context, draft *Draft) error {
	latest, err := s.segments.Latest(ctx, draft.SegmentationID)
	if err != nil {
		return err
	}
	frozen, err := s.segments.Frozen(ctx, latest.SegmentationID)
	if err != nil {
		return err
	}
	plan := draft.Plan
	draft.SegmentationID, plan.Untested = frozen.ID, nil
	plan.Segments = slices.DeleteFunc(plan.Segments, func(segment design.Segment) bool { return !slices.Contains(frozen.Names, segment.Name) })
	for _, name := range frozen.Names {
		if !slices.ContainsFunc(plan.Segments, func(segment design.Segment) bool { return segment.Name == name }) {
			plan.Untested = append(plan.Untested, name)
		}
	}
	return nil
}

// Delete removes an experiment that was never registered.
func (s *Service) Delete(ctx context.Context, id string) error {
	return s.db.WriteLocked(ctx, storage.RegistrationLock, func(ctx context.Context) error {
		r, err := s.drafted(ctx, id)
		if err != nil {
			return err
		}
		if err := s.db.DeleteExperiment(ctx, id); err != nil {
			return err
		}
		return s.db.Audit(ctx, "experiment.delete", id, r.Plan.Name)
	})
}

// RequireDraft refuses an experiment whose plan can no longer be changed.
func (s *Service) RequireDraft(ctx context.Context, id string) error {
	_, err := s.drafted(ctx, id)
	return err
}

func (s *Service) drafted(ctx context.Context, id string) (*experiments.Record, error) {
	r, err := s.experiments.Record(ctx, id)
	if err == nil && r.State() != experiments.Drafted {
		return nil, problem.Conflict.Errorf("%q is registered, so its plan is locked and stays on record; "+
			"amend its send time, or cancel it and register another", r.Plan.Name)
	}
	return r, err
}
