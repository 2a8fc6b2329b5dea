package tablefile

import (
	"seglift/base/problem"
	"seglift/table/internal/workbook"
	"seglift/table/notation"
)

var swappedDate = &notation.Fault{OfKind: true, Reason: problem.Invalid.Errorf(
	"is in a column whose days and months a spreadsheet seems to have swapped, since only its dates past the 12th are text; " +
		"use the original CSV file, or import that again with the right date order")}

// swapClues finds dates that a spreadsheet read in the wrong order. Of 04/09/2025 and 21/08/2025, one that
// expects the month first stores the first as 9 April, and leaves the second as text, since no month is the 21st.
type swapClues struct {
	stored, text bool // some date of that kind bears it out
	disproved    bool
}

func (c *swapClues) add(cell workbook.Cell) {
	if c.disproved {
		return
	}
	date, ok := notation.DayAndMonthOf(cell.Text)
	switch {
	case !ok || date.Day == date.Month:
	case cell.IsDate:
		c.stored, c.disproved = true, date.Day > 12
	case date.Unordered:
		c.text, c.disproved = true, max(date.Day, date.Month) <= 12
	}
}

func (c *swapClues) swapped() bool { return c.stored && c.text && !c.disproved }
