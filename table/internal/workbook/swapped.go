package workbook

import "seglift/table/notation"

// SwapClues finds dates that a spreadsheet read in the wrong order. Of 04/09/2025 and 21/08/2025, one that
// expects the month first stores the first as 9 April, and leaves the second as text, since no month is the 21st.
type SwapClues struct {
	stored, text bool // some date of that kind bears it out
	disproved    bool
}

// Add takes in the next cell of a column.
func (c *SwapClues) Add(cell Cell) {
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

// Swapped reports whether every date so far bears the swap out.
func (c *SwapClues) Swapped() bool { return c.stored && c.text && !c.disproved }
