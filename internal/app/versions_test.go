package app_test

import (
	"strings"
	"testing"

	"seglift/base/problem"
	"seglift/design"
	"seglift/internal/app/apptest"
	"seglift/internal/customers"
)

func TestANewVersionChangesNoRunningTestAndStartsTheNext(t *testing.T) {
	s, ctx := newShop(t, 4000), t.Context()
	running := s.register().ID
	before := s.assignments(running)

	swapped := strings.NewReplacer("loyal", "lapsed", "lapsed", "loyal").Replace(shopCSV(100, 4400)) + "\nc9999,new@example.com,gold,h9999"
	version, err := s.Customers.Upload(ctx, customers.DatasetUpload{File: apptest.CSV(swapped), Replaces: s.segmentation.DatasetID})
	noError(t, err)
	same(t, "assignments", s.replica().assignments(running), before)

	latest, err := s.Segments.Latest(ctx, s.segmentation.ID)
	noError(t, err)
	copied, err := s.Drafts.Copy(ctx, running)
	noError(t, err)
	same(t, "the copy's segmentation", copied.SegmentationID, latest.SegmentationID)
	same(t, "the copy's untested", copied.Plan.Untested, []string{"unassigned"})

	s.segmentation.ID = latest.SegmentationID
	s.Clock.Set(windowEnd.Add(day))
	copied.Plan.SendAt = windowEnd.Add(2 * day)
	next := s.register(sentAt(copied.Plan.SendAt), func(p *design.Plan) { p.Untested = copied.Plan.Untested }).ID
	same(t, "a newcomer's segment", s.lookUp(next, "c4398").Segment, "lapsed")

	wantRefusal(t, s.Customers.DeleteList(ctx, version.ID), problem.Conflict, "used by an experiment")
	history, err := s.Segments.History(ctx, latest.SegmentationID)
	noError(t, err)
	same(t, "members left", len(history), 2)
}
