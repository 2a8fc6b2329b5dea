package serving

import (
	"cmp"
	"io"
	"slices"
	"strconv"

	"seglift/randomize"
	"seglift/table"
)

// Slot gives each customer of a recurring message one answer. Any number of requests can share it.
type Slot struct {
	*Roll
	// Sheets follow the roll's layers. One that answers for nobody is nil.
	Sheets []*Sheet
	// Running are the sheets of the running tests, which are asked first.
	Running []*Sheet
	// Newcomers answers for whoever is not on the roll, in the slot of a flow that takes them. It may be nil.
	Newcomers *Sheet
}

// SlotAssignment is a slot's answer for one customer.
type SlotAssignment struct {
	Assignment
	ExperimentID string `json:"experiment_id" doc:"The test or roll-out that answers, as its sent events must name it. Empty outside any."`
}

// LookUp answers for any id, in any spelling that [table.ID] accepts.
func (s *Slot) LookUp(customerID string) SlotAssignment {
	id := table.ID(customerID)
	for _, test := range s.Running {
		if answer, held := test.claim(id); held {
			return SlotAssignment{answer, test.RunID}
		}
	}
	answer := SlotAssignment{}
	answer.Reason = randomize.Unknown
	if row, found := s.find(id); found {
		answer = s.at(row)
	} else if s.Newcomers != nil {
		answer.Assignment, _ = s.Newcomers.atDoor(id)
	}
	answer.CustomerID = id
	return answer
}

func (s *Slot) at(row int) SlotAssignment {
	seat := s.seats[row]
	sheet := s.Sheets[seat.layer]
	answer := SlotAssignment{sheet.at(int(seat.row)), sheet.RunID}
	if answer.Reason == randomize.GlobalHoldout {
		answer.Arm, answer.ExperimentID = "", ""
	}
	return answer
}

// WriteCSV writes every customer's answer. Its columns are the same whatever the slot serves.
func (s *Slot) WriteCSV(w io.Writer) error {
	out := table.NewWriter(w, "customer_id", "segment", "arm", "campaign", "send", "reason", "experiment_id")
	for row := range s.seats {
		a := s.at(row)
		cells := [...]string{a.CustomerID, a.Segment, a.Arm, a.Campaign, strconv.FormatBool(a.Send), string(a.Reason), a.ExperimentID}
		for _, cell := range cells {
			out.Text(cell)
		}
		out.EndRow()
	}
	return out.Flush()
}

// Campaigns returns what each of the roll's rows is to be sent at this instant: "" for nothing.
func (s *Slot) Campaigns() func(row int) string {
	campaigns := make([]string, len(s.seats))
	for row := range campaigns {
		campaigns[row] = s.at(row).Campaign
	}
	return func(row int) string { return campaigns[row] }
}

// Addresses returns where each row's mail goes, or nil if no file has addresses. It also reports whether any id is a row number.
func (s *Slot) Addresses() (addresses *table.Strings, numbered bool) {
	columns, found := make([]*table.Strings, len(s.Sheets)), false
	for layer, sheet := range s.Sheets {
		if sheet != nil {
			columns[layer] = sheet.People.Addresses()
			found, numbered = found || columns[layer] != nil, numbered || sheet.People.IsNumbered()
		}
	}
	if !found {
		return nil, numbered
	}
	addresses = new(table.Strings)
	for _, seat := range s.seats {
		if column := columns[seat.layer]; column != nil {
			addresses.Append(column.At(int(seat.row)))
		} else {
			addresses.Append("")
		}
	}
	return addresses, numbered
}

// Portion counts the customers whom a slot gives the same answer.
type Portion struct {
	ExperimentID string           `json:"experiment_id"`
	Campaign     string           `json:"campaign" doc:"Empty for those who are sent nothing."`
	Reason       randomize.Reason `json:"reason"`
	Customers    int              `json:"customers"`
}

// Portions counts the answers, those of each test or roll-out together.
func (s *Slot) Portions() []Portion {
	portions, places := []Portion{}, map[Portion]int{}
	for row := range s.seats {
		answer := s.at(row)
		kind := Portion{ExperimentID: answer.ExperimentID, Campaign: answer.Campaign, Reason: answer.Reason}
		if kind.Reason == randomize.Suppressed {
			kind.ExperimentID = ""
		}
		place, seen := places[kind]
		if !seen {
			place, places[kind], portions = len(portions), len(portions), append(portions, kind)
		}
		portions[place].Customers++
	}
	slices.SortFunc(portions, func(a, b Portion) int {
		return cmp.Or(cmp.Compare(b.ExperimentID, a.ExperimentID), cmp.Compare(a.Reason, b.Reason), cmp.Compare(a.Campaign, b.Campaign))
	})
	return portions
}
