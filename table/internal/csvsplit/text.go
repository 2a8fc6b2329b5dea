// Package csvsplit finds the records and cells of delimited text, a block at a time and without copying unquoted cells.
package csvsplit

// Text is a run of whole lines, cut into cells. It ends with a line feed.
type Text struct {
	// Data is the text, followed by the copies that [Text.Unquote] and [Text.Append] make.
	Data []byte
	// A cell begins at one of the Marks, and ends one byte before the next.
	Marks []uint32
	// LineMarks has each line's first mark, and then the mark that ends the text.
	LineMarks []uint32
}

// Of returns a copy of text, marked.
func Of(text []byte, separator byte) *Text {
	t := &Text{Data: append(make([]byte, 0, 2*len(text)), text...)} // with room for the unquoted copies
	t.Mark(separator)
	return t
}

// Mark finds every separator and line end in Data, also those in quotes: a line that has a quote needs [Text.Unquote].
func (t *Text) Mark(separator byte) {
	t.Marks, t.LineMarks = markDelimiters(t.Data, separator, t.Marks, t.LineMarks)
}

// Lines returns the number of lines.
func (t *Text) Lines() int { return len(t.LineMarks) - 1 }

// LineStart returns where in Data a line begins.
func (t *Text) LineStart(line int) int { return int(t.Marks[t.LineMarks[line]]) }

// Cell returns the cell that begins at a mark.
func (t *Text) Cell(mark uint32) []byte { return t.Data[t.Marks[mark] : t.Marks[mark+1]-1] }

// Append adds a row's cells after the text, and returns its first mark.
func (t *Text) Append(cells []string) (first uint32) {
	first = uint32(len(t.Marks))
	t.Marks = append(t.Marks, uint32(len(t.Data)))
	for _, cell := range cells {
		t.Data = append(append(t.Data, cell...), '\n')
		t.Marks = append(t.Marks, uint32(len(t.Data)))
	}
	return first
}
