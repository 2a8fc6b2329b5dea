// Package serving tells campaign tools who is to be sent what, from memory.
package serving

import (
	"io"

	"seglift/design"
	"seglift/internal/people"
	"seglift/randomize"
	"seglift/randomize/listing"
	"seglift/table"
)

// Sheet is the assignments of a test or a roll-out, with what has happened since they were made.
// Any number of requests can share it.
type Sheet struct {
	Plan       *design.Protocol
	Customers  randomize.Customers // only IDs, Labels and Names
	Index      *table.Index
	Placements []randomize.Placement
	// Segments gives each label's place in the plan, or -1.
	Segments []int

	// People says who may no longer be contacted.
	People *people.Group
	// OpenWaves is how many waves have been released to the segments that go on.
	OpenWaves int
	// Stopped holds, for each segment that a look settled early, how many waves it gets.
	Stopped   map[string]int
	Cancelled bool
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
	answer := Assignment{CustomerID: table.ID(customerID)}
	row, found := s.Index.Find(answer.CustomerID)
	if !found {
		answer.Instruction = randomize.Instruct(s.Plan, -1, randomize.Absent, randomize.Stage{})
		return answer
	}
	label, placement := s.Customers.Labels[row], s.Placements[row]
	stage := s.stage(s.Segments[label])
	stage.Suppressed = s.People.IsSuppressed(row)
	answer.Segment = s.Customers.Names[label]
	answer.Instruction = randomize.Instruct(s.Plan, s.Segments[label], placement, stage)
	if s.Plan.Waves.Count > 1 && placement.Enrolled() {
		answer.Wave = placement.Wave() + 1
	}
	return answer
}

func (s *Sheet) stage(segment int) randomize.Stage {
	stage := randomize.Stage{OpenWaves: s.OpenWaves, Cancelled: s.Cancelled}
	if segment >= 0 {
		if waves, stopped := s.Stopped[s.Plan.Segments[segment].Name]; stopped {
			stage.OpenWaves = min(stage.OpenWaves, waves)
		}
	}
	return stage
}

// WriteCSV writes every customer's assignment. households may be nil.
func (s *Sheet) WriteCSV(w io.Writer, households *table.Strings) error {
	customers := s.withSuppressed()
	customers.Households = households
	return listing.Write(w, s.Plan, customers, s.Placements, s.stage)
}

// Campaigns returns what each row is to be sent with one wave, counted from 0: "" for nothing.
// Those in no arm go with the first.
func (s *Sheet) Campaigns(wave int) func(row int) string {
	return randomize.Campaigns(s.Plan, s.withSuppressed(), s.Placements, s.stage, wave)
}

func (s *Sheet) withSuppressed() randomize.Customers {
	customers := s.Customers
	customers.Suppressed = s.People.Suppressed()
	return customers
}
