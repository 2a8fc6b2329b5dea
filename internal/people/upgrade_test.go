package people_test

import (
	"fmt"
	"strings"
	"testing"

	"seglift/design"
	"seglift/internal/app/apptest"
	"seglift/internal/experiments"
	"seglift/internal/imports"
	"seglift/internal/rollouts"
	"seglift/randomize"
	"seglift/storage/storagetest"
)

// importOfOld imports a test whose fourth customer unsubscribed, and whose ids end in their row number.
func (s *shop) importOfOld(prefix string) string {
	s.t.Helper()
	lines := []string{"customer_id,segment,arm,converted,unsubscribe"}
	for row := range 4 * shopSize {
		arm := [...]string{"tailored", "generic"}[row%2]
		lines = append(lines, fmt.Sprintf("%s%d,all,%s,%t,%t", prefix, row+1, arm, row%2 == 0 || row%5 == 0, row == 3))
	}
	s.sends++
	plan := shopPlan(sendAt.AddDate(0, -2*s.sends, 0))
	plan.Arms.Tailored, plan.Arms.Generic, plan.Arms.Holdout = 0.5, 0.5, 0
	plan.Guardrails = []design.Guardrail{{Event: "unsubscribe", Tolerance: 0.2}}
	imported, err := s.ImportExperiment(s.t.Context(), imports.Request{Plan: plan, File: apptest.CSV(strings.Join(lines, "\n"))})
	noError(s.t, err)
	return imported.ID
}

// upgrade takes away what the first release did not store of an import, and starts the service again.
func (s *shop) upgrade() {
	s.t.Helper()
	db := storagetest.SQL(s.t, s.Location)
	for _, statement := range []string{
		"ALTER TABLE imports RENAME TO later_imports",
		"CREATE TABLE imports AS SELECT * FROM later_imports WHERE 1 = 0",
		"DELETE FROM refusal_lists",
	} {
		_, err := db.ExecContext(s.t.Context(), statement)
		noError(s.t, err)
	}
	s.Service = s.Replica(s.t)
}

func TestAnUpgradeAppliesOldImportsUnsubscribesButNotByRowNumbers(t *testing.T) {
	s := newShop(t)
	named, numbered := s.importOfOld("c"), s.importOfOld("")
	s.wantSuppressed(numbered, "4")
	s.upgrade()
	s.wantSuppressed(named, "c4")

	s.suppress("5")
	s.wantSuppressed(numbered)
	same(t, "erased by an id", s.forget("c2").Records, 1)
	_, err := s.Rollouts.RollOut(t.Context(), numbered, rollouts.Request{})
	wantRefusal(t, err, "import the file again")

	s.remove("c4")
	s.Service = s.Replica(t)
	same(t, "removed by hand, after a restart", s.lookUp(named, "c4").Send, true)
}

func TestErasureReachesTheNumbersOfAnOldImportThatMayBeIDs(t *testing.T) {
	s := newShop(t)
	test := s.importOfOld("")
	s.upgrade()
	s.upload("customer_id,email,tier\n7,ann@example.com,all\n8,bob@example.com,all")
	before, err := s.Results.Readout(t.Context(), test, 0)
	noError(t, err)

	same(t, "records of someone in no other file", s.forget("2").Records, 1)
	same(t, "records of someone named by address", s.forget("ann@example.com").Records, 2)
	s.Service = s.Replica(t)
	for customer, erased := range map[string]bool{"2": true, "7": true, "3": false, "8": false} {
		same(t, "customer "+customer+" is gone", s.lookUp(test, customer).Reason == randomize.Unknown, erased)
	}
	after, err := s.Results.Readout(t.Context(), test, 0)
	noError(t, err)
	same(t, "the readout", after.Segments, before.Segments)
	_, err = s.Rollouts.RollOut(t.Context(), test, rollouts.Request{})
	wantRefusal(t, err, "import the file again")
}

func TestAnOldImportThatWasRolledOutKeepsItsIDs(t *testing.T) {
	s := newShop(t)
	test := s.importOfOld("")
	_, err := s.Rollouts.RollOut(t.Context(), test, rollouts.Request{})
	noError(t, err)
	s.upgrade()
	s.suppress("5")
	s.wantSuppressed(experiments.RolloutID(test), "4", "5")
}
