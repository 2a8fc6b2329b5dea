package app_test

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"seglift/analysis"
	"seglift/base/problem"
	"seglift/cluster"
	"seglift/design"
	"seglift/internal/app/apptest"
	"seglift/internal/delivery"
	"seglift/internal/results"
	"seglift/internal/sendlist"
	"seglift/randomize"
)

func TestNothingComparesArmsBeforeTheWindowEnds(t *testing.T) {
	s := newShop(t, 2000)
	id := s.register().ID
	s.loyalWins(sendAt.Add(day), s.assignments(id))
	s.Clock.Set(sendAt.Add(3 * day))
	readout := s.readout(id, 0)
	text, err := json.Marshal([]any{readout, s.experiment(id)})
	noError(t, err)
	for _, word := range []string{`"lift"`, `"converted"`, `"verdict"`, `"revenue"`, `"rate"`} {
		if readout.Status != analysis.Waiting || strings.Contains(string(text), word) {
			t.Errorf("the %s readout holds %s", readout.Status, word)
		}
	}
	bundle, _ := s.verify(id, 0)
	if _, err := fs.Stat(bundle, "outcomes.csv"); err == nil {
		t.Error("the bundle holds outcomes")
	}
	_, err = s.Results.Close(t.Context(), id, results.Closing{ConfirmComplete: true, StopEarly: true})
	wantRefusal(t, err, problem.Conflict, "open until 16 Mar 2026")
	_, err = s.Results.Readout(t.Context(), id, 1)
	wantRefusal(t, err, problem.Conflict, "no stored readout")
}

func TestClosingAsksWhenOutcomesStopEarly(t *testing.T) {
	s := newShop(t, 2000)
	id := s.register().ID
	s.loyalWins(sendAt.Add(day), s.assignments(id))
	s.buy(sendAt.AddDate(36, 0, 0), "c1") // a mistyped year says nothing of how far the orders reach
	s.upload("", "customer_id,timestamp,event\nc2,2025-01-01,purchase\nc3,2062-03-15,purchase")
	s.Clock.Set(windowEnd)
	if _, err := s.Results.Close(t.Context(), id, results.Closing{}); !errors.Is(err, results.ErrUnconfirmed) || problem.KindOf(err) != problem.Conflict {
		t.Fatalf("got %v, want a request to confirm", err)
	}
	same(t, "status", s.close(id, results.Closing{ConfirmComplete: true}).Status, analysis.Final)
}

func TestLateEventsMakeARevisionBesideTheOriginal(t *testing.T) {
	s, ctx := newShop(t, 2000), t.Context()
	id := s.won()
	original := s.readout(id, 0)
	before, _ := totals(original)
	idle := idsWhere(s.assignments(id), "arm", "generic")[800:]

	s.buy(windowEnd.Add(time.Hour), idle[0])
	_, err := s.Results.Revise(ctx, id)
	wantRefusal(t, err, problem.Conflict, "no events")

	s.buy(sendAt.Add(day), idle[90])
	late := s.changes(id).Any()
	same(t, "late events, and the revision served", []any{late, s.readout(id, 0).Revision}, []any{true, 1})
	_, err = s.Results.Revise(ctx, id)
	noError(t, err)
	same(t, "the upload's revision", s.upload(id, "customer_id,timestamp,event\n"+idle[91]+",2026-03-05,purchase").Revision, 3)

	for revision := 1; revision <= 3; revision++ {
		converted, _ := totals(s.readout(id, revision))
		same(t, "converted", converted, before+revision-1)
		s.verify(id, revision)
	}
	original.SupersededBy = 3
	same(t, "closing again", s.close(id, results.Closing{}), original)
}

func TestRacingClosesStoreOneReadout(t *testing.T) {
	s := newShop(t, 400)
	id, other := s.register().ID, s.replica()
	s.Clock.Set(windowEnd)
	var racers errgroup.Group
	for _, replica := range []*shop{s, other, s, other} {
		racers.Go(func() error {
			_, err := replica.Results.Close(context.Background(), id, results.Closing{ConfirmComplete: true})
			return err
		})
	}
	noError(t, racers.Wait())
	same(t, "revisions", len(s.experiment(id).Revisions), 1)
}

func TestALookStopsOnlyTheSegmentsThatItSettles(t *testing.T) {
	s, ctx := newShop(t, 6000), t.Context()
	id := s.register(func(p *design.Plan) { p.Waves = design.Waves{Count: 3, Every: design.Span{Days: 15}} }).ID
	rows := s.assignments(id)
	second := func(segment string) delivery.Assignment {
		return s.lookUp(id, idsWhere(rows, "segment", segment, "arm", "tailored", "wave", "2")[0])
	}
	same(t, "before its wave", []any{second("loyal").Reason, second("loyal").Wave}, []any{randomize.LaterWave, 2})
	_, err := s.Delivery.SendLists(ctx, id, delivery.SendListOptions{Format: sendlist.Plain, Wave: 2})
	wantRefusal(t, err, problem.Conflict, "17 Mar 2026")

	s.loyalWins(windowEnd.Add(-time.Hour), rows, "wave", "1")
	s.Clock.Set(windowEnd)
	s.upload(id, "customer_id,timestamp,event\nc1,2026-03-15,visit")
	same(t, "stopped", s.experiment(id).Stopped, map[string]int{"loyal": 1})
	s.Clock.Set(sendAt.Add(15 * day))
	same(t, "the second wave", []bool{second("loyal").Send, second("lapsed").Send}, []bool{false, true})
	lists, err := s.Delivery.SendLists(ctx, id, delivery.SendListOptions{Format: sendlist.Plain})
	noError(t, err)
	same(t, "its lists", []any{len(lists.Lists), lists.Lists[0].Customers, lists.Lists[1].Customers}, []any{2, 450, 450})

	_, err = s.Results.Close(ctx, id, results.Closing{})
	wantRefusal(t, err, problem.Conflict, "next look")
	closed := s.close(id, results.Closing{StopEarly: true})
	same(t, "status, and the second wave", []any{closed.Status, second("lapsed").Send}, []any{analysis.Final, false})
	s.verify(id, 0)

	s.Clock.Set(sendAt.Add(60 * day))
	s.loyalWins(sendAt.Add(20*day), rows, "wave", "2")
	late := s.changes(id).Any()
	same(t, "whether a stopped wave counts", late, false)
}

func TestNoWaveGoesOutBeforeTheLookThatCouldStopIt(t *testing.T) {
	sendsTo := map[string]func(s *shop, id, customer string) bool{
		"lookup": func(s *shop, id, customer string) bool { return s.lookUp(id, customer).Send },
		"export": func(s *shop, id, customer string) bool {
			return idsWhere(s.assignments(id), "customer_id", customer, "send", "true") != nil
		},
	}
	for route, sends := range sendsTo {
		t.Run(route, func(t *testing.T) {
			s := newShop(t, 2000)
			id := s.register(func(p *design.Plan) { p.Waves.Count = 2 }).ID
			rows := s.assignments(id)
			second := func(segment string) bool {
				return sends(s, id, idsWhere(rows, "segment", segment, "arm", "tailored", "wave", "2")[0])
			}
			s.loyalWins(windowEnd.Add(-time.Hour), rows, "wave", "1")
			same(t, "before the second wave", second("lapsed"), false)
			s.Clock.Set(windowEnd)
			same(t, "as it begins", []bool{second("loyal"), second("lapsed")}, []bool{false, true})
		})
	}
}

func TestAnOrderLogSuppliesCovariates(t *testing.T) {
	t.Parallel()
	s := &shop{Service: apptest.New(t), t: t}
	s.Clock.Set(ordersEnd)
	s.segmentation = s.FreezeCSV(t, ordersCSV(600), cluster.Config{K: 2, NoChecks: true})
	id := s.register(sentAt(ordersEnd.Add(2*day)), func(p *design.Plan) {
		p.Adjust, p.Segments[0].Name, p.Segments[1].Name = true, "s1", "s2"
	}).ID
	s.buyUntil(ordersEnd.Add(15*day), idsWhere(s.assignments(id))[:300]...)
	s.Clock.Advance(50 * day)
	readout := s.close(id, results.Closing{})
	if readout.Pooled.Unadjusted == nil || readout.Check(analysis.BalanceCheck).Status == analysis.NotChecked {
		t.Errorf("the readout was not adjusted: %+v", readout.Warnings)
	}
	s.verify(id, 0)
}
