// Package serving tells campaign tools who is to be sent what, from memory.
package serving

import (
	"io"

	"seglift/design"
	"seglift/internal/people"
	"seglift/internal/people/directory"
	"seglift/randomize"
	"seglift/randomize/listing"
	"seglift/table"
)

// Sheet is the assignments of a test or a roll-out, with what has happened since they were made.
// Any number of requests can share it.
type Sheet struct {
	// RunID is empty for customers who are in no test or roll-out.
	RunID string
	// Files are the files of people that hold the rows.
	Files []string

	Protocol   *design.Protocol
	Customers  randomize.Customers // only IDs, Labels and Names
	Index      *table.Index
	Placements []randomize.Placement
	// Segments gives each label's place in the plan, or -1.
	Segments []int

	// People says who may no longer be contacted.
	People *people.Group
	// Sharers have an address in common with someone else. shielding marks the rows of those who have it with a holdout, or is nil.
	Sharers   []directory.Sharer
	shielding []bool
	// OpenWaves is how many waves have been released to the segments that go on.
	OpenWaves int
	// Stopped holds, for each segment that a look settled early, how many waves it gets.
	Stopped   map[string]int
	Cancelled bool

	// HeldWaves says, for each of the plan's segments, how many waves nothing else in the slot may send to.
	HeldWaves []int
	// Yielded marks those who are left to another run in the slot, and GlobalHoldout its members. Either may be nil.
	Yielded, GlobalHoldout []bool
	// KeepsArms says that this is a test whose arms come before the global holdout, as they do until it has ended.
	KeepsArms bool
	// Door is nil unless the test is triggered.
	Door *Door
}

// Assignment is the answer for one customer. It is flat, because that is what templates can read.
type Assignment struct {
	CustomerID string `json:"customer_id"`
	Segment    string `json:"segment"`
	randomize.Instruction
	Wave int `json:"wave,omitempty" doc:"From 1, in a test with waves."`
}

// LookUp answers for any id, in any spelling that [table.ID] accepts.
func (s *Sheet) LookUp(customerID string) Assignment {
	id := table.ID(customerID)
	if row, found := s.Index.Find(id); found {
		return s.at(row)
	}
	if s.Door == nil {
		return Assignment{CustomerID: id, Instruction: randomize.Instruct(s.Protocol, -1, randomize.Absent, randomize.Stage{})}
	}
	answer, _ := s.atDoor(id)
	if answer.Reason == randomize.Unknown && s.Door.Slot != nil {
		return s.outsider(id)
	}
	return answer
}

// Holds reports whether a row's customer is in an arm that nothing else in the slot may send against.
func (s *Sheet) Holds(row int) bool {
	placement := s.Placements[row]
	return placement.Enrolled() && placement.Wave() < s.HeldWaves[s.Segments[s.Customers.Labels[row]]]
}

// claim is how a slot asks a running test about an id in the form of [table.ID]. It answers only for a customer whom the test holds.
func (s *Sheet) claim(id string) (answer Assignment, held bool) {
	switch row, found := s.Index.Find(id); {
	case found && s.Holds(row):
		return s.at(row), true
	case !found && s.Door != nil:
		return s.atDoor(id)
	default:
		return answer, false
	}
}

func (s *Sheet) at(row int) Assignment {
	answer := Assignment{CustomerID: s.Customers.IDs.At(row)}
	label, placement := s.Customers.Labels[row], s.Placements[row]
	stage := s.stage(s.Segments[label])
	stage.Suppressed, stage.OtherTest, stage.GlobalHoldout = s.People.IsSuppressed(row), s.Yielded != nil && s.Yielded[row], s.withholds(row)
	stage.SharedAddress = s.shielding != nil && s.shielding[row]
	answer.Segment = s.Customers.Names[label]
	answer.Instruction = randomize.Instruct(s.Protocol, s.Segments[label], placement, stage)
	if s.Protocol.Waves.Count > 1 && placement.Enrolled() {
		answer.Wave = placement.Wave() + 1
	}
	return answer
}

func (s *Sheet) stage(segment int) randomize.Stage {
	stage := randomize.Stage{OpenWaves: s.OpenWaves, Cancelled: s.Cancelled}
	if segment >= 0 {
		if waves, stopped := s.Stopped[s.Protocol.Segments[segment].Name]; stopped {
			stage.OpenWaves = min(stage.OpenWaves, waves)
		}
	}
	return stage
}

// WriteCSV writes every customer's assignment. households may be nil.
func (s *Sheet) WriteCSV(w io.Writer, households *table.Strings) error {
	customers := s.marked()
	customers.Households, customers.SharedAddress = households, s.shielding
	return listing.Write(w, s.Protocol, customers, s.Placements, s.stage)
}

// Campaigns returns what each row is to be sent with one wave, counted from 0: "" for nothing.
// Those in no arm go with the first. Shared addresses are left to the lists, which count those whom they drop.
func (s *Sheet) Campaigns(wave int) func(row int) string {
	return randomize.Campaigns(s.Protocol, s.marked(), s.Placements, s.stage, wave)
}

// marked returns the customers with all that keeps them from being sent to.
func (s *Sheet) marked() randomize.Customers {
	c := s.Customers
	c.Suppressed, c.OtherTest, c.GlobalHoldout = s.People.Suppressed(), s.Yielded, make([]bool, len(s.Placements))
	for row := range s.GlobalHoldout {
		c.GlobalHoldout[row] = s.withholds(row)
	}
	return c
}

func (s *Sheet) withholds(row int) bool {
	return s.GlobalHoldout != nil && s.GlobalHoldout[row] && (!s.KeepsArms || !s.Placements[row].Enrolled())
}
