package randomize

import "seglift/design"

// Instruction is what a campaign tool is told about one customer.
type Instruction struct {
	Arm string `json:"arm"`
	// Campaign is empty unless Send is true, so that a template which forgets to ask has nothing to send.
	Campaign string `json:"campaign"`
	Send     bool   `json:"send"`
	Reason   Reason `json:"reason"`
}

// Stage is what has happened since the split.
type Stage struct {
	// OpenWaves is how many of the segment's waves have been released. The first always is.
	OpenWaves int
	Cancelled bool
	// Suppressed says that the customer may no longer be contacted. They keep their arm, and are still analysed.
	Suppressed bool
	// OtherTest and GlobalHoldout withhold what the customer would be sent. They too keep their arm.
	OtherTest, GlobalHoldout bool
	// SharedAddress withholds it too, because it would reach someone who is held out.
	SharedAddress bool
}

// Instruct returns what a customer with this placement is to be sent. segment indexes the plan's
// segments, and is -1 for a customer who is in none of them.
func Instruct(p *design.Protocol, segment int, placement Placement, stage Stage) Instruction {
	told := Instruction{Arm: string(p.Action(placement.Arm())), Reason: placement.ReasonIn(p)}
	switch {
	case stage.Cancelled && told.Reason != Unknown:
		told.Reason = Cancelled
	case stage.Suppressed:
		told.Reason = Suppressed
	case told.Reason == Enrolled && placement.Wave() >= max(stage.OpenWaves, 1):
		told.Reason = LaterWave
	case told.Reason != Enrolled && told.Reason != NotSampled && told.Reason != Holdout:
		// The placement has its own reason for sending nothing.
	case stage.OtherTest:
		told.Reason = OtherTest
	case stage.GlobalHoldout:
		told.Reason = GlobalHoldout
	case told.Reason == Holdout:
	case stage.SharedAddress:
		told.Reason = SharedAddress
	default:
		told.Campaign = p.Campaign(segment, placement.Arm())
		told.Send = told.Campaign != ""
	}
	return told
}

// Instructor returns [Instruct] by row, for many rows. It asks stage once for each of the plan's
// segments, and once with -1 for the customers in none. Those whom c marks are sent nothing.
func Instructor(p *design.Protocol, c Customers, placements []Placement, stage func(segment int) Stage) func(row int) Instruction {
	segments := c.SegmentsIn(p)
	stages := make([]Stage, 1+len(p.Segments))
	for i := range stages {
		stages[i] = stage(i - 1)
	}
	return func(row int) Instruction {
		segment := segments[c.Labels[row]]
		now := stages[1+segment]
		now.Suppressed = c.Suppressed != nil && c.Suppressed[row]
		now.OtherTest = c.OtherTest != nil && c.OtherTest[row]
		now.GlobalHoldout = c.GlobalHoldout != nil && c.GlobalHoldout[row]
		now.SharedAddress = c.SharedAddress != nil && c.SharedAddress[row]
		return Instruct(p, segment, placements[row], now)
	}
}

// Campaigns returns what each row is to be sent with one wave, counted from 0: "" for nothing. Those in no arm go with the first.
func Campaigns(p *design.Protocol, c Customers, placements []Placement, stage func(segment int) Stage, wave int) func(row int) string {
	instruct := Instructor(p, c, placements, stage)
	return func(row int) string {
		if placements[row].Wave() != wave {
			return ""
		}
		return instruct(row).Campaign
	}
}
