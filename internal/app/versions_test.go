package app_test

import (
	"strings"
	"testing"

	"seglift/base/problem"
	"seglift/design"
	"seglift/internal/app/apptest"
	. "seglift/internal/app/shoptest"
	"seglift/internal/customers"
)

func TestANewVersionChangesNoRunningTestAndStartsTheNext(t *testing.T) {
	s, ctx := NewShop(t, 4000), t.Context()
	running := s.Register().ID
	before := s.Assignments(running)

	swapped := strings.NewReplacer("loyal", "lapsed", "lapsed", "loyal").Replace(ShopCSV(100, 4400)) + "\nc9999,new@example.com,gold,h9999"
	version, err := s.Customers.Upload(ctx, customers.DatasetUpload{File: apptest.CSV(swapped), Replaces: s.Segmentation.DatasetID})
	NoError(t, err)
	Same(t, "assignments", s.OnReplica().Assignments(running), before)

	latest, err := s.Segments.Latest(ctx, s.Segmentation.ID)
	NoError(t, err)
	copied, err := s.Drafts.Copy(ctx, running)
	NoError(t, err)
	Same(t, "the copy's segmentation", copied.SegmentationID, latest.SegmentationID)
	Same(t, "the copy's untested", copied.Plan.Untested, []string{"unassigned"})

	s.Segmentation.ID = latest.SegmentationID
	s.Clock.Set(WindowEnd.Add(Day))
	copied.Plan.SendAt = WindowEnd.Add(2 * Day)
	next := s.Register(SentAt(copied.Plan.SendAt), func(p *design.Plan) { p.Untested = copied.Plan.Untested }).ID
	Same(t, "a newcomer's segment", s.LookUp(next, "c4398").Segment, "lapsed")

	WantRefusal(t, s.Customers.DeleteList(ctx, version.ID), problem.Conflict, "used by an experiment")
	history, err := s.Segments.History(ctx, latest.SegmentationID)
	NoError(t, err)
	Same(t, "members left", len(history), 2)
}
