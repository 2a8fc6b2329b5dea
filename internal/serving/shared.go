package serving

import (
	"slices"

	"seglift/design"
	"seglift/randomize"
)

// ShieldHoldouts withholds the mail of those who share an address with someone who is held out. Call it last, before the sheet is shared.
func (s *Sheet) ShieldHoldouts() { shieldHoldouts([]*Sheet{s}, s.LookUp) }

// ShieldHoldouts is [Sheet.ShieldHoldouts] across the slot's layers.
func (s *Slot) ShieldHoldouts() {
	sheets := slices.DeleteFunc(slices.Clone(s.Sheets), func(sheet *Sheet) bool { return sheet == nil })
	shieldHoldouts(sheets, func(id string) Assignment { return s.LookUp(id).Assignment })
}

func shieldHoldouts(sheets []*Sheet, lookUp func(id string) Assignment) {
	heldOut := map[string]bool{}
	for _, sheet := range sheets {
		for _, sharer := range sheet.Sharers {
			answer := lookUp(sheet.Customers.IDs.At(sharer.Row))
			if answer.Arm == string(design.Holdout) || answer.Reason == randomize.GlobalHoldout {
				heldOut[sharer.Address] = true
			}
		}
	}
	if len(heldOut) == 0 {
		return
	}
	for _, sheet := range sheets {
		sheet.shielding = make([]bool, len(sheet.Placements))
		for _, sharer := range sheet.Sharers {
			sheet.shielding[sharer.Row] = heldOut[sharer.Address]
		}
	}
}
