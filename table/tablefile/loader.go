package tablefile

import (
	"cmp"
	"math"
	"slices"

	"seglift/base/bulk"
	"seglift/table"
	"seglift/table/notation"
	"seglift/table/vocabulary"
)

// loader builds one column. It tries the kinds in turn until one fits every cell, as Text always does.
type loader struct {
	field  *Field
	forced bool
	dated  bool         // numbers such as 20260302 may be dates, which only the header can give away
	kinds  []table.Kind // still to try
	column *table.Column

	done    bool
	refusal error       // a cell does not fit the forced kind, or has two readings
	nearest loadedCells // the attempt at numbers or dates that came closest
}

// loadedCells is how some cells fared as one kind.
type loadedCells struct {
	fit, unfit int
	firstFault error
	undecided  error          // the first cell that has two readings, for an option to settle
	hasCode    bool           // such as 00123, which makes the column text without anything being wrong
	levels     *table.Strings // of Text, by the block's own codes
}

func newLoader(field *Field, forced table.Kind) *loader {
	if forced != "" {
		return &loader{field: field, forced: true, dated: true, kinds: []table.Kind{forced}}
	}
	if vocabulary.NamesDate(field.Name) {
		return &loader{field: field, dated: true, kinds: []table.Kind{table.Date, table.Number, table.Flag, table.Text}}
	}
	return &loader{field: field, kinds: []table.Kind{table.Number, table.Flag, table.Date, table.Text}}
}

// guessKinds rules out, by the top of the file, the kinds that are not worth a pass over all of it.
func (f *File) guessKinds(loaders []*loader) {
	const rows = 200
	fields := make([]*Field, len(loaders))
	for i, l := range loaders {
		fields[i] = l.field
	}
	top := f.Top(fields...)
	for _, l := range loaders {
		l.kinds = slices.DeleteFunc(l.kinds, func(kind table.Kind) bool {
			if kind == table.Text || l.forced || top.Len() == 0 {
				return false
			}
			cells := l.parse(top, kind, make([]float64, min(top.Len(), rows)))
			return cells.hasCode || cells.unfit > cells.fit || kind == table.Flag && cells.unfit > 0
		})
	}
}

// begin starts a pass with the next kind, and returns the bytes that it has newly taken.
func (l *loader) begin(room int) (taken int) {
	last := cmp.Or(l.column, new(table.Column))
	l.column, l.kinds = &table.Column{Name: l.field.Name, Kind: l.kinds[0]}, l.kinds[1:]
	switch {
	case l.column.Kind == table.Text:
		l.column.Codes = bulk.Make[int32](room)
		return 4 * room
	case last.Numbers != nil:
		l.column.Numbers = last.Numbers
		return 0
	}
	l.column.Numbers = bulk.Make[float64](room)
	return 8 * room
}

// load writes a block's cells straight to their place in the column. It runs on several blocks at once.
func (l *loader) load(b *Block) loadedCells {
	if l.column.Kind != table.Text {
		return l.parse(b, l.column.Kind, l.column.Numbers[b.position:][:b.Len()])
	}
	spellings, levels := b.Codes(l.field, l.column.Codes[b.position:][:b.Len()]), new(table.Strings)
	for code := range spellings.Len() {
		level := spellings.At(code)
		if notation.IsMissingText(level) {
			level = ""
		}
		levels.Append(level)
	}
	return loadedCells{levels: levels}
}

func (l *loader) parse(b *Block, kind table.Kind, values []float64) (cells loadedCells) {
	watchForCodes := kind == table.Number && !l.forced && !l.field.floats
	for row := 0; row < len(values); row++ {
		if kind == table.Number && !l.field.floats {
			from := row
			row = b.shortNumbers(l.field, row, values, l.field.style.knownMark())
			cells.fit += row - from
			if row == len(values) {
				break
			}
		}
		if watchForCodes && notation.IsCode(b.Text(l.field, row)) {
			return loadedCells{hasCode: true}
		}
		value, fault := b.value(kind, l.field, row)
		if kind == table.Date && !l.dated && notation.IsNumber(b.Text(l.field, row)) {
			fault = notation.NotATime
		}
		values[row] = value
		if fault != nil && cells.firstFault == nil {
			cells.firstFault = b.explain(l.field, row, fault)
		}
		if fault != nil && fault.Undecided && cells.undecided == nil {
			cells.undecided = b.explain(l.field, row, fault)
		}
		if fault != nil && !fault.OfKind {
			cells.unfit++
		} else if !math.IsNaN(value) {
			cells.fit++
		}
	}
	return cells
}

// value reads a cell as an entry of Column.Numbers.
func (b *Block) value(kind table.Kind, field *Field, row int) (float64, *notation.Fault) {
	if kind == table.Number {
		return b.number(field, row)
	}
	cell := b.Text(field, row)
	if kind == table.Flag {
		return notation.ParseFlag(cell)
	}
	if field.swapped && !notation.IsMissing(cell) {
		return 0, swappedDate
	}
	return notation.ReadDate(cell, &field.style, b.file.zone)
}

// end concludes a pass, in which this was the i-th column.
func (l *loader) end(blocks []loadedBlock, i int) {
	c := l.column
	if c.Kind == table.Text {
		l.joinLevels(blocks, i)
		l.done = true
		return
	}
	var all loadedCells
	for _, block := range blocks {
		cells := block.columns[i]
		all.fit, all.unfit, all.hasCode = all.fit+cells.fit, all.unfit+cells.unfit, all.hasCode || cells.hasCode
		all.firstFault, all.undecided = cmp.Or(all.firstFault, cells.firstFault), cmp.Or(all.undecided, cells.undecided)
	}
	switch {
	case all.hasCode:
	case all.firstFault == nil:
		c.Numbers, l.done = closeGaps(c.Numbers, blocks), true
	case l.forced:
		l.refusal = all.firstFault
	case all.undecided != nil && all.unfit == 0:
		l.refusal = all.undecided
	case c.Kind != table.Flag && all.fit > max(all.unfit, l.nearest.fit):
		l.nearest = all
	}
}

// joinLevels turns each block's own codes into the column's.
func (l *loader) joinLevels(blocks []loadedBlock, i int) {
	c := l.column
	parts, counts := make([]*table.Strings, len(blocks)), make([]int, len(blocks))
	for j, block := range blocks {
		parts[j], counts[j] = block.columns[i].levels, block.columns[i].levels.Len()
		block.columns[i].levels = nil // to be freed once it is copied
	}
	var codes []int32
	codes, c.Levels = table.Distinct(table.Concat(parts...))
	for j, block := range blocks {
		table.Recode(c.Codes[block.position:][:block.rows], codes)
		codes = codes[counts[j]:]
	}
	c.Codes = closeGaps(c.Codes, blocks)
	if !vocabulary.NamesIdentifier(c.Name) {
		c.FoldLevels()
	}
	if l.nearest.firstFault != nil && !l.isCategory() {
		c.Fault = l.nearest.firstFault.Error()
	}
}

// isCategory tells levels such as 0, 1, 2 and "3+" from numbers with a mistake among them.
func (l *loader) isCategory() bool {
	cells, levels := l.nearest.fit+l.nearest.unfit, l.column.Levels.Len()
	return levels <= 20 && cells >= 5*levels && l.nearest.unfit > max(1, cells/100)
}

// closeGaps removes the room that blank lines, and line ends within cells, left between blocks.
func closeGaps[T any](values []T, blocks []loadedBlock) []T {
	n := 0
	for _, block := range blocks {
		if n != block.position {
			copy(values[n:], values[block.position:][:block.rows])
		}
		n += block.rows
	}
	if n < len(values)/2 {
		return slices.Clone(values[:n])
	}
	return values[:n]
}
