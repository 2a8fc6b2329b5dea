package randomize

import "seglift/design"

// Placement is where one customer ended up: an arm and a wave, or the reason for having none.
// Its values are stored, so they never change.
type Placement uint8

const (
	// Absent is the placement of someone who is not among the frozen customers.
	Absent Placement = iota
	notSampled
	suppressed
	otherTest
	globalHoldout
)

// An enrolled placement has its wave in the low four bits, and a code for its arm in the high four.
var armOfCode = [16]int{design.NoArm, 8, 9, 10, 11, 12, 13, 14, 0, 1, 2, 3, 4, 5, 6, 7}

// Place returns the placement in an arm and a wave, both counted from 0.
func Place(arm, wave int) Placement {
	code := arm + 8
	if code > 15 {
		code -= 15
	}
	return Placement(code<<4 | wave)
}

// LeftOut returns the placement of a customer who is in no arm for this reason.
func LeftOut(reason Reason) Placement {
	switch reason {
	case NotSampled:
		return notSampled
	case Suppressed:
		return suppressed
	case OtherTest:
		return otherTest
	case GlobalHoldout:
		return globalHoldout
	default:
		return Absent
	}
}

// Enrolled reports whether the customer is in an arm, be it the holdout, and so is analysed.
func (p Placement) Enrolled() bool { return p>>4 != 0 }

// Arm returns the number of the customer's arm, or [design.NoArm].
func (p Placement) Arm() int {
	return armOfCode[p>>4]
}

// Wave returns an enrolled customer's wave, counted from 0.
func (p Placement) Wave() int {
	if !p.Enrolled() {
		return 0
	}
	return int(p & 15)
}

// Reason says why a customer is, or is not, to be sent a campaign.
type Reason string

// Only the first two reasons can come with a send.
const (
	Enrolled   Reason = "enrolled"
	NotSampled Reason = "not_sampled" // left over by per_arm, or in an untested segment
	Holdout    Reason = "holdout"
	LaterWave  Reason = "later_wave"
	OtherTest  Reason = "other_test"
	Suppressed Reason = "suppressed"
	Cancelled  Reason = "cancelled"
	Unknown    Reason = "unknown"

	GlobalHoldout Reason = "global_holdout" // among those who get nothing from any slot
	SharedAddress Reason = "shared_address" // their mail would also reach someone who is held out
)

// Reason returns why a customer is in no arm, or else [Enrolled].
func (p Placement) Reason() Reason {
	switch {
	case p.Enrolled():
		return Enrolled
	case p == notSampled:
		return NotSampled
	case p == suppressed:
		return Suppressed
	case p == otherTest:
		return OtherTest
	case p == globalHoldout:
		return GlobalHoldout
	default:
		return Unknown
	}
}

// ReasonIn is [Placement.Reason], but tells the holdout from the arms that are sent something.
func (p Placement) ReasonIn(protocol *design.Protocol) Reason {
	if protocol.Silent(p.Arm()) {
		return Holdout
	}
	return p.Reason()
}
