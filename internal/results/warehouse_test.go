package results_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"seglift/base/problem"
	"seglift/design"
	"seglift/internal/app/apptest"
	. "seglift/internal/app/shoptest"
	"seglift/internal/results"
	"seglift/table/tablefile"
)

func TestACountFromInsideTheWindowSettlesNothing(t *testing.T) {
	s, ctx := NewShop(t, 4000), t.Context()
	id := s.Register(func(p *design.Plan) { p.Waves = design.Waves{Count: 2, Every: design.Span{Days: 15}} }).ID
	sql, err := s.Results.WarehouseSQL(ctx, id, "", "")
	NoError(t, err)
	buyers := IdsWhere(s.Assignments(id), "segment", "loyal", "arm", "tailored", "wave", "1")[:200]
	tail := fmt.Sprintf("2026-03-15 20:00:00Z,2026-03-15 20:00:00Z,%d,%s\n", len(buyers)+1, regexp.MustCompile(`test-\w+`).FindString(sql))
	const bought = ",order,,0,0,0,1,1,25,0,0,0,"
	result := "customer_id,event,campaign,events_before,valued_before,value_before,events_1,valued_1,value_1,events_2,valued_2,value_2,first_at,last_at,result_rows,stamp\n" +
		strings.Join(buyers, bought+tail) + bought + tail + ",latest,,0,0,0,0,0,0,0,0,0," + tail
	count := func(at time.Time) {
		s.Clock.Set(at)
		_, err := s.Results.ImportWarehouseResult(ctx, id, apptest.CSV(result), tablefile.Options{})
		NoError(t, err)
	}

	count(WindowEnd.Add(-time.Hour))
	s.Clock.Set(SendAt.Add(15 * Day))
	s.LookUp(id, "c0")
	Same(t, "stopped by an early count", s.Experiment(id).Stopped, map[string]int{})
	_, err = s.Results.Close(ctx, id, results.Closing{StopEarly: true})
	WantRefusal(t, err, problem.Conflict, "before the window ended")

	count(SendAt.Add(15 * Day))
	Same(t, "stopped by a whole one", s.Experiment(id).Stopped["loyal"], 1)
}

func TestAnUnsubscribeThatAWarehouseCountsStopsTheMail(t *testing.T) {
	s, ctx := NewShop(t, 200), t.Context()
	id := s.Register().ID
	sql, err := s.Results.WarehouseSQL(ctx, id, "", "")
	NoError(t, err)
	tail := "2026-03-15 20:00:00Z,2026-03-15 20:00:00Z,3," + regexp.MustCompile(`test-\w+`).FindString(sql) + "\n"
	result := "customer_id,event,campaign,events_before,valued_before,value_before,events_1,valued_1,value_1," +
		"first_at,last_at,result_rows,stamp\n" +
		"c1,order,,0,0,0,1,1,25," + tail + "c2,guardrail 1,,0,0,0,1,0,0," + tail + ",latest,,0,0,0,0,0,0," + tail
	s.Clock.Set(WindowEnd)
	_, err = s.Results.ImportWarehouseResult(ctx, id, apptest.CSV(result), tablefile.Options{})
	NoError(t, err)
	Same(t, "suppressed", IdsWhere(s.Assignments(id), "reason", "suppressed"), []string{"c2"})
}
