package results_test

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
	. "seglift/internal/app/shoptest"
	"seglift/internal/delivery"
	"seglift/internal/results"
	"seglift/internal/sendlist"
	"seglift/randomize"
)

func TestNothingComparesArmsBeforeTheWindowEnds(t *testing.T) {
	s := NewShop(t, 2000)
	id := s.Register().ID
	s.LoyalWins(SendAt.Add(Day), s.Assignments(id))
	s.Clock.Set(SendAt.Add(3 * Day))
	readout := s.Readout(id, 0)
	text, err := json.Marshal([]any{readout, s.Experiment(id)})
	NoError(t, err)
	for _, word := range []string{`"lift"`, `"converted"`, `"verdict"`, `"revenue"`, `"rate"`} {
		if readout.Status != analysis.Waiting || strings.Contains(string(text), word) {
			t.Errorf("the %s readout holds %s", readout.Status, word)
		}
	}
	bundle, _ := s.Verify(id, 0)
	if _, err := fs.Stat(bundle, "outcomes.csv"); err == nil {
		t.Error("the bundle holds outcomes")
	}
	_, err = s.Results.Close(t.Context(), id, results.Closing{ConfirmComplete: true, StopEarly: true})
	WantRefusal(t, err, problem.Conflict, "open until 16 Mar 2026")
	_, err = s.Results.Readout(t.Context(), id, 1)
	WantRefusal(t, err, problem.Conflict, "no stored readout")
}

func TestClosingAsksWhenOutcomesStopEarly(t *testing.T) {
	s := NewShop(t, 2000)
	id := s.Register().ID
	s.LoyalWins(SendAt.Add(Day), s.Assignments(id))
	s.Buy(SendAt.AddDate(36, 0, 0), "c1") // a mistyped year says nothing of how far the orders reach
	s.AddEventFile("", "customer_id,timestamp,event\nc2,2025-01-01,purchase\nc3,2062-03-15,purchase")
	s.Clock.Set(WindowEnd)
	if _, err := s.Results.Close(t.Context(), id, results.Closing{}); !errors.Is(err, results.ErrUnconfirmed) ||
		problem.KindOf(err) != problem.Conflict {
		t.Fatalf("got %v, want a request to confirm", err)
	}
	Same(t, "status", s.CloseTest(id, results.Closing{ConfirmComplete: true}).Status, analysis.Final)
}

func TestLateEventsMakeARevisionBesideTheOriginal(t *testing.T) {
	s, ctx := NewShop(t, 2000), t.Context()
	id := s.Won()
	original := s.Readout(id, 0)
	before, _ := Totals(original)
	idle := IdsWhere(s.Assignments(id), "arm", "generic")[800:]

	s.Buy(WindowEnd.Add(time.Hour), idle[0])
	_, err := s.Results.Revise(ctx, id)
	WantRefusal(t, err, problem.Conflict, "no events")

	s.Buy(SendAt.Add(Day), idle[90])
	late := s.Changes(id).Any()
	Same(t, "late events, and the revision served", []any{late, s.Readout(id, 0).Revision}, []any{true, 1})
	_, err = s.Results.Revise(ctx, id)
	NoError(t, err)
	Same(t, "the upload's revision", s.AddEventFile(id, "customer_id,timestamp,event\n"+idle[91]+",2026-03-05,purchase").Revision, 3)

	for revision := 1; revision <= 3; revision++ {
		converted, _ := Totals(s.Readout(id, revision))
		Same(t, "converted", converted, before+revision-1)
		s.Verify(id, revision)
	}
	original.SupersededBy = 3
	Same(t, "closing again", s.CloseTest(id, results.Closing{}), original)
}

func TestRacingClosesStoreOneReadout(t *testing.T) {
	s := NewShop(t, 400)
	id, other := s.Register().ID, s.OnReplica()
	s.Clock.Set(WindowEnd)
	var racers errgroup.Group
	for _, replica := range []*Shop{s, other, s, other} {
		racers.Go(func() error {
			_, err := replica.Results.Close(context.Background(), id, results.Closing{ConfirmComplete: true})
			return err
		})
	}
	NoError(t, racers.Wait())
	Same(t, "revisions", len(s.Experiment(id).Revisions), 1)
}

func TestALookStopsOnlyTheSegmentsThatItSettles(t *testing.T) {
	s, ctx := NewShop(t, 6000), t.Context()
	id := s.Register(func(p *design.Plan) { p.Waves = design.Waves{Count: 3, Every: design.Span{Days: 15}} }).ID
	rows := s.Assignments(id)
	second := func(segment string) delivery.Assignment {
		return s.LookUp(id, IdsWhere(rows, "segment", segment, "arm", "tailored", "wave", "2")[0])
	}
	Same(t, "before its wave", []any{second("loyal").Reason, second("loyal").Wave}, []any{randomize.LaterWave, 2})
	_, err := s.Delivery.SendLists(ctx, id, delivery.SendListOptions{Format: sendlist.Plain, Wave: 2})
	WantRefusal(t, err, problem.Conflict, "17 Mar 2026")

	s.LoyalWins(WindowEnd.Add(-time.Hour), rows, "wave", "1")
	s.Clock.Set(WindowEnd)
	s.AddEventFile(id, "customer_id,timestamp,event\nc1,2026-03-15,visit")
	Same(t, "stopped", s.Experiment(id).Stopped, map[string]int{"loyal": 1})
	s.Clock.Set(SendAt.Add(15 * Day))
	Same(t, "the second wave", []bool{second("loyal").Send, second("lapsed").Send}, []bool{false, true})
	lists, err := s.Delivery.SendLists(ctx, id, delivery.SendListOptions{Format: sendlist.Plain})
	NoError(t, err)
	Same(t, "its lists", []any{len(lists.Lists), lists.Lists[0].Customers, lists.Lists[1].Customers}, []any{2, 450, 450})

	_, err = s.Results.Close(ctx, id, results.Closing{})
	WantRefusal(t, err, problem.Conflict, "next look")
	closed := s.CloseTest(id, results.Closing{StopEarly: true})
	Same(t, "status, and the second wave", []any{closed.Status, second("lapsed").Send}, []any{analysis.Final, false})
	s.Verify(id, 0)

	s.Clock.Set(SendAt.Add(60 * Day))
	s.LoyalWins(SendAt.Add(20*Day), rows, "wave", "2")
	late := s.Changes(id).Any()
	Same(t, "whether a stopped wave counts", late, false)
}

func TestNoWaveGoesOutBeforeTheLookThatCouldStopIt(t *testing.T) {
	sendsTo := map[string]func(s *Shop, id, customer string) bool{
		"lookup": func(s *Shop, id, customer string) bool { return s.LookUp(id, customer).Send },
		"export": func(s *Shop, id, customer string) bool {
			return IdsWhere(s.Assignments(id), "customer_id", customer, "send", "true") != nil
		},
	}
	for route, sends := range sendsTo {
		t.Run(route, func(t *testing.T) {
			s := NewShop(t, 2000)
			id := s.Register(func(p *design.Plan) { p.Waves.Count = 2 }).ID
			rows := s.Assignments(id)
			second := func(segment string) bool {
				return sends(s, id, IdsWhere(rows, "segment", segment, "arm", "tailored", "wave", "2")[0])
			}
			s.LoyalWins(WindowEnd.Add(-time.Hour), rows, "wave", "1")
			Same(t, "before the second wave", second("lapsed"), false)
			s.Clock.Set(WindowEnd)
			Same(t, "as it begins", []bool{second("loyal"), second("lapsed")}, []bool{false, true})
		})
	}
}

func TestAnOrderLogSuppliesCovariates(t *testing.T) {
	t.Parallel()
	s := &Shop{Service: apptest.New(t), T: t}
	s.Clock.Set(OrdersEnd)
	s.Segmentation = s.FreezeCSV(t, OrdersCSV(600), cluster.Config{K: 2, NoChecks: true})
	id := s.Register(SentAt(OrdersEnd.Add(2*Day)), func(p *design.Plan) {
		p.Adjust, p.Segments[0].Name, p.Segments[1].Name = true, "s1", "s2"
	}).ID
	s.BuyUntil(OrdersEnd.Add(15*Day), IdsWhere(s.Assignments(id))[:300]...)
	s.Clock.Advance(50 * Day)
	readout := s.CloseTest(id, results.Closing{})
	if readout.Pooled.Unadjusted == nil || readout.Check(analysis.BalanceCheck).Status == analysis.NotChecked {
		t.Errorf("the readout was not adjusted: %+v", readout.Warnings)
	}
	s.Verify(id, 0)
}
