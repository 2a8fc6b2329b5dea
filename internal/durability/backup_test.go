package durability

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"seglift/analysis/event"
	"seglift/internal/app/apptest"
	"seglift/internal/imports"
	"seglift/internal/people"
	"seglift/internal/results"
	"seglift/storage/backup"
	"seglift/storage/storagetest"
)

func closedReadout(t *testing.T, s *apptest.Service) []byte {
	return must(json.Marshal(must(s.Results.Readout(t.Context(), experimentNamed(t, s, "spring").ID, 0))(t)))(t)
}

// wantSame checks that a copy holds all that the original does, and that work can go on in it.
func wantSame(t *testing.T, copied *apptest.Service, key, facts string, readout []byte) {
	t.Helper()
	if diff := cmp.Diff(facts, describe(t, copied, key)); diff != "" {
		t.Error(diff)
	}
	if got := closedReadout(t, copied); !bytes.Equal(got, readout) {
		t.Errorf("the readout was\n%s\nand is\n%s", readout, got)
	}
	closeRunningTest(t, copied)
}

func closeRunningTest(t *testing.T, s *apptest.Service) {
	t.Helper()
	s.Clock.Set(day(28))
	check(t, s.AddEvents(t.Context(), []event.Event{purchase("c2", day(26))}))
	readout := must(s.Results.Close(t.Context(), experimentNamed(t, s, "easter").ID, results.Closing{ConfirmComplete: true}))(t)
	if converted := totalConverted(readout); converted != 2 {
		t.Errorf("%d converted; want one from before the copy, and one from after", converted)
	}
}

func TestBackupWhileServingRestoresTheSameReadouts(t *testing.T) {
	t.Parallel()
	s, copied := apptest.New(t), storagetest.SQLite(t)
	key := install(t, s)
	facts, readout := describe(t, s, key), closedReadout(t, s)

	done := make(chan error)
	go func() { done <- backup.Write(t.Context(), s.Location, copied) }()
	for writing := true; writing; {
		check(t, s.DB.Audit(t.Context(), "test.write", "", ""))
		select {
		case err := <-done:
			check(t, err)
			writing = false
		default:
		}
	}
	wantSame(t, open(t, copied), key, facts, readout)
}

// A restore undoes later registrations, and registering again would draw other arms than were sent.
func TestASentTestCanBeBroughtBackFromItsAssignments(t *testing.T) {
	t.Parallel()
	lost, restored := open(t, storagetest.Location(t)), open(t, storagetest.Location(t))
	april := plan(t, "april", day(40), "7d", "s1", "s2")
	must(lost.People.Suppress(t.Context(), people.Naming{Typed: []string{"c8"}}))(t)
	sent := register(t, lost, lost.FrozenSegments(t, 600).ID, april)
	var download strings.Builder
	check(t, must(lost.Delivery.ExportAssignments(t.Context(), sent))(t).Write(&download))

	imported := must(restored.ImportExperiment(t.Context(), imports.Request{Plan: april, File: apptest.CSV(download.String())}))(t).ID
	for _, row := range assignments(t, lost, sent) {
		if got := must(restored.Delivery.LookUp(t.Context(), imported, row[0]))(t); got.Arm != row[2] {
			t.Errorf("%v came back as %+v", row, got)
		}
	}
}
