package demo

import (
	"context"
	"fmt"

	"seglift/design"
	"seglift/internal/app"
	"seglift/internal/results"
	"seglift/internal/rollouts"
)

// learnAndConfirm takes the finished test round the loop: it learns who responded, confirms those segments, and rolls them out.
func (s *story) learnAndConfirm(ctx context.Context) error {
	s.skipTo(-46) // so that the next upload, which starts a window before its send, has no late orders for the finished test
	started, err := s.app.StartSegmentation(ctx, app.SegmentationRequest{ExperimentID: s.finished})
	if err != nil {
		return err
	}
	if err := s.await(ctx, started); err != nil {
		return err
	}
	if err := s.nameByAction(ctx, started.ID); err != nil {
		return err
	}
	draft, err := s.app.ConfirmSegments(ctx, started.ID)
	if err != nil {
		return err
	}
	if err := s.run(ctx, draft, -24); err != nil {
		return err
	}
	if _, err := s.app.Results.Close(ctx, draft.ID, results.Closing{}); err != nil {
		return err
	}
	_, err = s.app.Rollouts.RollOut(ctx, draft.ID, rollouts.Request{})
	return err
}

// nameByAction says in each learnt segment's name whether tailoring pays there.
func (s *story) nameByAction(ctx context.Context, id string) error {
	learnt, err := s.app.Segments.Get(ctx, id)
	if err != nil {
		return err
	}
	names, seen := map[string]string{}, map[string]int{}
	for _, segment := range learnt.Result.Segments {
		name := "Unmoved"
		if segment.Action == string(design.Tailored) {
			name = "Responsive"
		}
		seen[name]++
		names[segment.Name] = fmt.Sprint(name, " ", seen[name])
	}
	_, err = s.app.Segments.Rename(ctx, id, names)
	return err
}
