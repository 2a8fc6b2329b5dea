package tablefile

import (
	"cmp"
	"iter"
	"sync"
	"sync/atomic"

	"seglift/table/notation"
)

// conventions are how a column is written. Each is settled by the first cell in the file that shows
// it, and only once some cell needs it: so a scan reads a column one way without first reading it all.
type conventions struct {
	file  *File
	field *Field

	decimal   settled[notation.Reading]
	dateOrder settled[notation.Reading]
	currency  settled[string]
}

type settled[T any] struct {
	once  sync.Once
	value atomic.Pointer[T]
}

func (s *settled[T]) get(find func() T) T {
	if s.value.Load() == nil {
		s.once.Do(func() { s.value.Store(new(find())) })
	}
	return *s.value.Load()
}

// knownMark returns the column's decimal mark if it has been settled, and otherwise noMark.
func (c *conventions) knownMark() byte {
	switch decimal := c.decimal.value.Load(); {
	case decimal == nil || *decimal == notation.Either:
		return noMark
	case *decimal == notation.Comma:
		return ','
	}
	return '.'
}

// cells yields a column from the top. Each cell is valid until the next.
func (f *File) cells(field *Field) iter.Seq[string] {
	return func(yield func(string) bool) {
		for b := range f.blocks([]*Field{field}) {
			for row := range b.Len() {
				if !yield(b.Text(field, row)) {
					return
				}
			}
		}
	}
}

// findDecimal asks the column, then the user, then the other columns, and last the kind of file.
func (f *File) findDecimal(field *Field) notation.Reading {
	text, isText := f.source.(*textSource)
	asStored := isText && text.sheet
	var clues notation.DecimalClues
	for cell := range f.cells(field) {
		isNumber := clues.Add(cell)
		if clues.Proven != notation.Either {
			return clues.Proven
		}
		asStored = asStored && (!isNumber || isStoredNumber(cell))
	}
	if asStored {
		return notation.Point
	}
	if decimal := cmp.Or(f.decimal, clues.Likely()); decimal != notation.Either {
		return decimal
	}
	shown := f.decimalsAtTop()
	switch {
	case shown[notation.Comma] && shown[notation.Point]:
		return notation.Either
	case shown[notation.Comma]:
		return notation.Comma
	case shown[notation.Point] || !isText || text.separator == ',':
		return notation.Point
	}
	return notation.Either
}

// decimalsAtTop returns the decimal marks shown by the columns that hold only numbers in the first block.
func (f *File) decimalsAtTop() map[notation.Reading]bool {
	shown := map[notation.Reading]bool{}
	top := f.Top(f.Fields...)
	for _, field := range f.Fields {
		var clues notation.DecimalClues
		onlyNumbers := true
		for row := 0; row < top.Len() && onlyNumbers; row++ {
			onlyNumbers = clues.Add(top.Text(field, row)) || top.Missing(field, row)
		}
		if onlyNumbers {
			shown[clues.Likely()] = true
		}
	}
	return shown
}

// Decimal and the methods below make the conventions a [notation.Style].
func (c *conventions) Decimal() notation.Reading {
	return c.decimal.get(func() notation.Reading { return c.file.findDecimal(c.field) })
}

func (c *conventions) DateOrder() notation.Reading {
	if c.file.dateOrder != notation.Either {
		return c.file.dateOrder
	}
	return c.dateOrder.get(func() notation.Reading { return notation.DateOrderOf(c.file.cells(c.field)) })
}

func (c *conventions) Currency() string {
	return c.currency.get(func() string { return notation.CurrencyOf(c.file.cells(c.field)) })
}

func (c *conventions) From1904() bool { return c.file.from1904 }
