package results_test

import (
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"seglift/base/problem"
	"seglift/design"
	. "seglift/internal/app/shoptest"
	"seglift/internal/audit"
	"seglift/internal/results"
	"seglift/internal/rollouts"
)

func TestClosingAFlowFreezesItsEntrants(t *testing.T) {
	s := NewShop(t, 200)
	id, buyers := s.RanFlow(func(p *design.Plan) { p.Household, p.Covariates = "home", []string{"segment"} })
	_, err := s.Results.Close(t.Context(), id, results.Closing{})
	Same(t, "before the last window has ended", problem.KindOf(err), problem.Conflict)
	s.Verify(id, 0)

	s.Clock.Set(FlowEnd)
	readout := s.CloseTest(id, results.Closing{})
	converted, _ := Totals(readout)
	Same(t, "entered and converted", []int{Entered(readout), converted}, []int{1100, len(buyers)})
	Same(t, "newcomers won", slices.Contains(readout.Decision.Winners, design.Newcomers), true)
	_, err = s.Rollouts.RollOut(t.Context(), id, rollouts.Request{})
	Same(t, "rolling out", problem.KindOf(err), problem.Conflict)

	s.SignUp(SendAt, "late")
	s.Buy(SendAt.Add(time.Hour), "late")
	s.Buy(SendAt.Add(Day+time.Hour), "new11")
	revised, err := s.Results.Revise(t.Context(), id)
	NoError(t, err)
	converted, _ = Totals(revised)
	Same(t, "revised", []int{Entered(revised), converted}, []int{1100, len(buyers) + 1})

	bundle, _ := s.Verify(id, 0)
	for name, alter := range map[string]*strings.Replacer{
		"an arm": strings.NewReplacer(",tailored,", ",generic,"), "a time": strings.NewReplacer("2026-03-02", "2026-03-01"),
	} {
		altered := fstest.MapFS{}
		for _, file := range bundle.File {
			data, err := fs.ReadFile(bundle, file.Name)
			NoError(t, err)
			altered[file.Name] = &fstest.MapFile{Data: data}
		}
		altered["entries.csv"].Data = []byte(alter.Replace(string(altered["entries.csv"].Data)))
		report, err := audit.Verify(t.Context(), altered, "")
		NoError(t, err)
		noticed := func(c audit.Check) bool { return c.Name == "entries" && c.Status == audit.Altered }
		Same(t, "changing "+name+" is noticed", slices.ContainsFunc(report.Checks, noticed), true)
	}
}
