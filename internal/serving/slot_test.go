package serving_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"seglift/design"
	"seglift/internal/serving"
	"seglift/randomize"
)

// slotOf stacks sheets in the order of their precedence. A run covers those whom it holds, and a list everyone.
// An id with the prefix "crm-" is the same person as the one without it.
func slotOf(sheets ...*serving.Sheet) *serving.Slot {
	const mostPeople = 100
	maker, numbers := serving.NewRollMaker(mostPeople), map[string]int32{}
	for _, sheet := range sheets {
		persons := make([]int32, len(sheet.Placements))
		for row := range persons {
			name := strings.TrimPrefix(sheet.Customers.IDs.At(row), "crm-")
			if _, known := numbers[name]; !known {
				numbers[name] = int32(len(numbers))
			}
			persons[row] = numbers[name]
		}
		maker.Add(sheet.Customers.IDs, persons, func(row int) bool { return sheet.RunID == "" || sheet.Holds(row) })
	}
	return &serving.Slot{Roll: maker.Roll(), Sheets: sheets}
}

func TestASlotGivesEachCustomerTheAnswerOfTheFirstRunThatHoldsThem(t *testing.T) {
	maker := newSheetMaker(t)
	rapid.Check(t, func(t *rapid.T) {
		var sheets []*serving.Sheet
		want := map[string]serving.SlotAssignment{}
		for _, runID := range []string{"test", "newer roll-out", "older roll-out"} {
			customers := someCustomers.Draw(t, runID)
			sheet := maker.sheet(t, runID, customers...)
			sheet.KeepsArms, sheet.HeldWaves[0] = true, rapid.IntRange(0, 2).Draw(t, "held waves")
			sheets = append(sheets, sheet)
			for _, c := range customers {
				if _, taken := want[c.id]; !taken && c.placement.Enrolled() && c.placement.Wave() < sheet.HeldWaves[0] {
					want[c.id] = serving.SlotAssignment{Assignment: sheet.LookUp(c.id), ExperimentID: runID}
				}
			}
		}
		slot := slotOf(sheets...)
		slot.Running = sheets[:1]

		downloaded, counted := download(t, slot.WriteCSV), 0
		for _, portion := range slot.Portions() {
			counted += portion.Customers
		}
		if len(downloaded) != len(want) || counted != len(want) {
			t.Fatalf("%d are downloaded and %d counted, want %d", len(downloaded), counted, len(want))
		}
		for row := range slot.IDs.Len() {
			id := slot.IDs.At(row)
			if got := slot.LookUp(id); got != want[id] || downloaded[id] != got.Instruction || slot.Campaigns()(row) != got.Campaign {
				t.Fatalf("%s: looked up %+v, downloaded %+v, listed %q, want %+v", id, got, downloaded[id], slot.Campaigns()(row), want[id])
			}
		}
	})
}

func TestASlotAnswersAlikeUnderEachOfAPersonsIDs(t *testing.T) {
	maker := newSheetMaker(t)
	slot := slotOf(
		maker.sheet(t, "test", customer{id: "ann", placement: inArm(design.Holdout, 0)}),
		maker.sheet(t, "", customer{id: "crm-ann", placement: notSampled}, customer{id: "", placement: notSampled}),
	)
	if got := slot.LookUp("crm-ann"); got.Send || got.ExperimentID != "test" || got.CustomerID != "crm-ann" {
		t.Errorf("under her other id, the holdout is told %+v", got)
	}
	if slot.IDs.Len() != 1 || slot.LookUp("").Reason != randomize.Unknown {
		t.Errorf("the roll has %d rows, and an erased customer is told %+v", slot.IDs.Len(), slot.LookUp(""))
	}
}

func TestASlotShieldsAHoldoutWhoseHousemateIsInAnotherLayer(t *testing.T) {
	maker := newSheetMaker(t)
	ann := customer{id: "ann", address: "home@example.com", placement: inArm(design.Holdout, 0)}
	bob := customer{id: "bob", address: "home@example.com", placement: notSampled}
	cy := customer{id: "cy", address: "cy@example.com", placement: notSampled}
	test := maker.sheet(t, "test", ann, bob, cy)
	ann.placement = notSampled
	slot := slotOf(test, maker.sheet(t, "", ann, bob, cy))
	slot.ShieldHoldouts()
	got := []randomize.Reason{slot.LookUp("ann").Reason, slot.LookUp("bob").Reason, slot.LookUp("cy").Reason}
	if want := []randomize.Reason{randomize.Holdout, randomize.SharedAddress, randomize.NotSampled}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
