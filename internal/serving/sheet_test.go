package serving_test

import (
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"seglift/analysis/outcome"
	"seglift/design"
	"seglift/internal/people"
	"seglift/internal/people/directory"
	"seglift/internal/serving"
	"seglift/internal/snapshot"
	"seglift/randomize"
	"seglift/storage"
	"seglift/storage/storagetest"
	"seglift/table"
	"seglift/table/vocabulary"
)

// customer is one row of a sheet, in its only segment.
type customer struct {
	id, address                string
	placement                  randomize.Placement
	refuses, yielded, withheld bool
}

var protocol = func() *design.Protocol {
	plan := design.Defaults()
	plan.Window, plan.Waves.Count, plan.Segments = design.Span{Days: 7}, 2, []design.Segment{{Name: "all"}}
	return plan.Protocol()
}()

func inArm(action design.Action, wave int) randomize.Placement {
	return randomize.Place(protocol.ArmNamed(action), wave)
}

var notSampled = randomize.LeftOut(randomize.NotSampled)

// someCustomers draws from so few ids and addresses that sheets overlap, and addresses are shared.
var someCustomers = rapid.SliceOfNDistinct(rapid.Custom(func(t *rapid.T) customer {
	seldom := rapid.SampledFrom([]bool{false, false, false, true})
	arm := rapid.SampledFrom([]design.Action{design.Tailored, design.Generic, design.Holdout}).Draw(t, "arm")
	return customer{
		id: fmt.Sprint("c", rapid.IntRange(0, 15).Draw(t, "id")), address: fmt.Sprint(rapid.IntRange(0, 15).Draw(t, "address"), "@example.com"),
		placement: rapid.SampledFrom([]randomize.Placement{inArm(arm, 0), inArm(arm, 1), notSampled}).Draw(t, "placement"),
		refuses:   seldom.Draw(t, "refuses"), yielded: seldom.Draw(t, "yielded"), withheld: seldom.Draw(t, "withheld"),
	}
}), 1, 10, func(c customer) string { return c.id })

// sheetMaker makes sheets whose customers are all that their installation knows.
type sheetMaker struct{ store *snapshot.Store }

func newSheetMaker(t *testing.T) sheetMaker {
	return sheetMaker{snapshot.New(storagetest.New(t), slog.New(slog.DiscardHandler), 1<<20)}
}

// sheet returns a run with both waves out.
func (m sheetMaker) sheet(t rapid.TB, runID string, customers ...customer) *serving.Sheet {
	rows := directory.Rows{Len: len(customers), IDs: new(table.Strings), Addresses: new(table.Strings)}
	s := &serving.Sheet{RunID: runID, Protocol: protocol, Segments: []int{0}, OpenWaves: 2, HeldWaves: []int{2}}
	for _, c := range customers {
		rows.IDs.Append(c.id)
		rows.Addresses.Append(c.address)
		rows.Consent = append(rows.Consent, map[bool]vocabulary.Consent{false: vocabulary.Given, true: vocabulary.Refused}[c.refuses])
		s.Placements = append(s.Placements, c.placement)
		s.Yielded, s.GlobalHoldout = append(s.Yielded, c.yielded), append(s.GlobalHoldout, c.withheld)
	}
	s.Customers = randomize.Customers{IDs: rows.IDs, Labels: make([]int32, len(customers)), Names: []string{"all"}}
	s.Index = table.NewIndex(rows.IDs)

	file := directory.File{ID: storage.NewID("file"), Read: func(context.Context) (directory.Rows, error) { return rows, nil }}
	known := people.New(m.store)
	known.ReadFrom(func(context.Context) ([]directory.File, error) { return []directory.File{file}, nil })
	group, err := known.Group(context.Background(), file.ID)
	if err != nil {
		t.Fatal(err)
	}
	s.People, s.Sharers = group, group.Sharers()
	return s
}

// download returns what a CSV file tells each customer, and fails if it lists one twice.
func download(t rapid.TB, write func(io.Writer) error) map[string]randomize.Instruction {
	var text strings.Builder
	if err := write(&text); err != nil {
		t.Fatal(err)
	}
	lines, err := csv.NewReader(strings.NewReader(text.String())).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	told := map[string]randomize.Instruction{}
	for _, line := range lines[1:] {
		cell := func(header string) string { return line[slices.Index(lines[0], header)] }
		told[cell("customer_id")] = randomize.Instruction{
			Arm: cell("arm"), Campaign: cell("campaign"), Send: cell("send") == strconv.FormatBool(true), Reason: randomize.Reason(cell("reason")),
		}
	}
	if len(told) != len(lines)-1 {
		t.Fatalf("someone is listed twice in\n%s", &text)
	}
	return told
}

func TestASheetSendsToExactlyThoseWhomNothingKeepsBack(t *testing.T) {
	maker := newSheetMaker(t)
	rapid.Check(t, func(t *rapid.T) {
		customers := someCustomers.Draw(t, "customers")
		s := maker.sheet(t, "test", customers...)
		s.OpenWaves, s.KeepsArms = rapid.IntRange(1, 2).Draw(t, "open waves"), rapid.Bool().Draw(t, "keeps arms")
		wavesOut := s.OpenWaves
		if rapid.Bool().Draw(t, "stopped") {
			s.Stopped, wavesOut = map[string]int{"all": 1}, 1
		}
		s.ShieldHoldouts()
		downloaded := download(t, func(w io.Writer) error { return s.WriteCSV(w, nil) })

		isDue := func(c customer) bool { return !c.yielded && c.placement.Wave() < wavesOut }
		isWithheld := func(c customer) bool { return c.withheld && (!s.KeepsArms || !c.placement.Enrolled()) }
		isSilent := func(c customer) bool { return protocol.Silent(c.placement.Arm()) }
		for row, c := range customers {
			addressIsBarred := slices.ContainsFunc(customers, func(other customer) bool {
				return other.address == c.address && (other.refuses || isSilent(other) || isDue(other) && isWithheld(other))
			})
			answer := s.LookUp(c.id)
			if want := isDue(c) && !addressIsBarred; answer.Send != want || (answer.Campaign != "") != want {
				t.Fatalf("%+v is told %+v", c, answer)
			}
			if answer.Arm != string(protocol.Action(c.placement.Arm())) {
				t.Fatalf("%+v has lost their arm: %+v", c, answer)
			}
			if downloaded[c.id] != answer.Instruction {
				t.Fatalf("the download says %+v, and the lookup %+v", downloaded[c.id], answer)
			}
			listed := s.Campaigns(0)(row) + s.Campaigns(1)(row)
			if listed != answer.Campaign && answer.Reason != randomize.SharedAddress {
				t.Fatalf("the waves' lists have %q, and the lookup says %+v", listed, answer)
			}
		}
	})
}

func TestACancelledSheetSendsNothingAndStillKnowsItsCustomers(t *testing.T) {
	s := newSheetMaker(t).sheet(t, "test", customer{id: "ann@example.com", placement: inArm(design.Tailored, 0)})
	s.Cancelled = true
	const asTyped = " Ann@Example.com "
	for id, want := range map[string]randomize.Instruction{
		asTyped:           {Arm: "tailored", Reason: randomize.Cancelled},
		"bob@example.com": {Reason: randomize.Unknown},
		"":                {Reason: randomize.Unknown},
	} {
		if got := s.LookUp(id).Instruction; got != want {
			t.Errorf("%q is told %+v, want %+v", id, got, want)
		}
	}
}

func TestAFlowAsksItsSlotAboutThoseOutsideIt(t *testing.T) {
	maker := newSheetMaker(t)
	flow := maker.sheet(t, "flow", customer{id: "frozen", placement: inArm(design.Tailored, 0)})
	other := maker.sheet(t, "other", customer{id: "taken", placement: inArm(design.Tailored, 0)})
	list := maker.sheet(t, "",
		customer{id: "later", placement: notSampled},
		customer{id: "refuser", placement: notSampled, refuses: true},
		customer{id: "member", placement: notSampled, withheld: true},
	)
	flow.Door = &serving.Door{
		Aliases: outcome.NewAliases(table.StringsOf("frozen@example.com"), []int32{0}),
		Place:   func(string) randomize.Placement { return randomize.Absent },
		Slot:    slotOf(flow, other, list),
	}
	for id, want := range map[string]randomize.Instruction{
		"frozen@example.com": flow.LookUp("frozen").Instruction,
		"later":              {Campaign: "generic", Send: true, Reason: randomize.NotSampled},
		"taken":              {Reason: randomize.OtherTest},
		"refuser":            {Reason: randomize.Suppressed},
		"member":             {Reason: randomize.GlobalHoldout},
		"stranger":           {Reason: randomize.Unknown},
	} {
		if got := flow.LookUp(id); got.Instruction != want || got.CustomerID != id {
			t.Errorf("%s is told %+v, want %+v", id, got, want)
		}
	}
}
