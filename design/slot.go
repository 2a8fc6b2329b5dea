package design

import (
	"cmp"
	"regexp"
)

// DefaultSlot holds the tests whose plans name no slot.
const DefaultSlot = "default"

// A slot's name is part of a URL that a campaign tool is given once, so it has one spelling and needs no escaping.
var slotName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,62}$`)

// SlotName returns the recurring message that the test takes over. Tests exclude each other only within a slot.
func (p *Plan) SlotName() string { return cmp.Or(p.Slot, DefaultSlot) }

func (p *Plan) checkSlot(f *faults) {
	f.require(slotName.MatchString(p.SlotName()), "slot",
		"%.70q cannot name a slot; use up to 63 lower-case letters, digits, hyphens and underscores, as in weekly-newsletter", p.Slot)
}
