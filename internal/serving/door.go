package serving

import (
	"io"
	"strconv"
	"time"

	"seglift/analysis/outcome"
	"seglift/design"
	"seglift/randomize"
	"seglift/table"
)

// Door lets the sheet of a triggered test answer for an id that none of its frozen customers has.
type Door struct {
	// Aliases find the frozen customers under their other ids and addresses. Place gives anyone else their placement.
	Aliases *outcome.Aliases
	Place   func(id string) randomize.Placement
	// IsWithheld tells the present members of the global holdout.
	IsWithheld func(id string) bool
	// Slot may answer for those whom Place leaves absent, such as the customers of a later version of the list.
	Slot *Slot
}

// atDoor answers for an id that the sheet's index lacks, and reports whether that person has an arm.
func (s *Sheet) atDoor(id string) (answer Assignment, held bool) {
	if row := int(s.Door.Aliases.Row(id)); row >= 0 {
		answer = s.at(row)
		answer.CustomerID = id
		return answer, s.Holds(row)
	}
	placement := randomize.Absent
	if id != "" {
		placement = s.Door.Place(id)
	}
	return s.newcomer(outcome.Entrant{ID: id, Placement: placement}), placement.Enrolled()
}

// outsider answers for someone who is no part of the test, but whom its slot may know. Unless another run has them, they get the control.
func (s *Sheet) outsider(id string) Assignment {
	inSlot := s.Door.Slot.LookUp(id)
	if inSlot.Reason == randomize.Unknown {
		return inSlot.Assignment
	}
	stage := randomize.Stage{
		Cancelled: s.Cancelled, Suppressed: inSlot.Reason == randomize.Suppressed, OtherTest: inSlot.ExperimentID != "",
		GlobalHoldout: inSlot.Reason == randomize.GlobalHoldout, SharedAddress: inSlot.Reason == randomize.SharedAddress,
	}
	told := randomize.Instruct(s.Protocol, -1, randomize.LeftOut(randomize.NotSampled), stage)
	return Assignment{CustomerID: id, Segment: inSlot.Segment, Instruction: told}
}

func (s *Sheet) newcomer(e outcome.Entrant) Assignment {
	answer := Assignment{CustomerID: e.ID}
	if e.Placement == randomize.Absent {
		answer.Reason = randomize.Unknown
		return answer
	}
	stage := randomize.Stage{
		Cancelled: s.Cancelled, Suppressed: s.People.Bars(e.ID) || s.People.Bars(e.Address),
		GlobalHoldout: (!s.KeepsArms || !e.Placement.Enrolled()) && s.Door.IsWithheld(e.ID),
	}
	answer.Segment = design.Newcomers
	answer.Instruction = randomize.Instruct(s.Protocol, s.Protocol.SegmentIndex(design.Newcomers), e.Placement, stage)
	return answer
}

// Entrant returns the answer for someone who has entered. Its id is blank if they were erased.
func (s *Sheet) Entrant(e outcome.Entrant) Assignment {
	if e.Row == outcome.NoRow {
		return s.newcomer(e)
	}
	return s.at(int(e.Row))
}

// WriteEntrants is [Sheet.WriteCSV] for those who have entered, with the time at which they did.
func (s *Sheet) WriteEntrants(w io.Writer, entrants []outcome.Entrant, households *table.Strings) error {
	header := []string{"customer_id", "segment", "arm", "campaign", "send", "reason", "entered_at"}
	if households != nil {
		header = append(header, "household")
	}
	out := table.NewWriter(w, header...)
	for _, e := range entrants {
		a, at := s.Entrant(e), time.UnixMicro(e.At).UTC().Format(time.RFC3339Nano)
		if a.CustomerID == "" {
			continue
		}
		for _, cell := range [...]string{a.CustomerID, a.Segment, a.Arm, a.Campaign, strconv.FormatBool(a.Send), string(a.Reason), at} {
			out.Text(cell)
		}
		switch {
		case households == nil:
		case e.Row == outcome.NoRow:
			out.Text("")
		default:
			out.Text(households.At(int(e.Row)))
		}
		out.EndRow()
	}
	return out.Flush()
}
