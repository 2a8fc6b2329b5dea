package csvsplit

import (
	"bytes"
	"errors"
)

// Quotes are read as encoding/csv reads them, and tests hold us to that. The library cannot say where a
// file may be cut into blocks, nor let a quote inside a cell (12" pizza) be text without a stray one swallowing rows.

// ErrUnclosedQuote is worded for the user.
var ErrUnclosedQuote = errors.New(`a cell begins with a quote that is not closed at the cell's end; ` +
	`close it, and double any quote inside (""), or remove it`)

// openingQuote returns the position of the first quote in data[from:] that begins a cell, or len(data).
func openingQuote(data []byte, from int, separator byte) int {
	for {
		i := bytes.IndexByte(data[from:], '"')
		if i < 0 {
			return len(data)
		}
		before := from + i
		for before > 0 && data[before-1] == ' ' && separator != '\t' {
			before--
		}
		if before == 0 || data[before-1] == separator || data[before-1] == '\n' {
			return from + i
		}
		from += i + 1
	}
}

// pastClosingQuote returns the position after the quote that closes the one at open, or -1.
func pastClosingQuote(data []byte, open int) int {
	for at := open + 1; ; at++ {
		i := bytes.IndexByte(data[at:], '"')
		if i < 0 {
			return -1
		}
		at += i + 1
		if at == len(data) || data[at] != '"' {
			return at
		}
	}
}

// WholeRecords returns the length of the longest start of data that ends with a record.
func WholeRecords(data []byte, separator byte) int {
	const tail = 4 << 10
	// Only one block is cut at a time, so look no further back than need be.
	if length := lastRecordEnd(data, outsideQuotes(data, max(len(data)-tail, 1), separator), separator); length > 0 {
		return length
	}
	return lastRecordEnd(data, 0, separator)
}

// outsideQuotes returns a position after from that is in no quoted cell, whatever came before, or else 0.
// An odd number of quotes after ordinary text either closes a cell or is just text.
func outsideQuotes(data []byte, from int, separator byte) int {
	for {
		i := bytes.IndexByte(data[from:], '"')
		if i < 0 {
			return 0
		}
		before, after := data[from+i-1], len(data)-len(bytes.TrimLeft(data[from+i:], `"`))
		if before > '"' && before != separator && (after-from-i)%2 == 1 && after < len(data) {
			return after
		}
		from = after
	}
}

// lastRecordEnd reads on from a position outside quotes. It returns 0 if no record ends after it.
func lastRecordEnd(data []byte, from int, separator byte) (end int) {
	for at := from; at >= 0; {
		open := openingQuote(data, at, separator)
		if i := bytes.LastIndexByte(data[at:open], '\n'); i >= 0 {
			end = at + i + 1
		}
		if open == len(data) {
			break
		}
		at = pastClosingQuote(data, open)
	}
	return end
}

// Unquote adds a copy of the record that begins on a line after the text, without its quotes.
// It returns the copy's first and last marks, and the line after the record.
func (t *Text) Unquote(line int, separator byte) (first, last uint32, next int, err error) {
	data, marks := t.Data, t.Marks
	text := data[:t.LineStart(len(t.LineMarks)-1)]
	first, marks = uint32(len(marks)), append(marks, uint32(len(data)))
	mark := t.LineMarks[line]
	for ended := false; !ended; mark++ {
		start := int(marks[mark])
		open := start
		for text[open] == ' ' && separator != '\t' {
			open++
		}
		if text[open] != '"' {
			data = append(data, text[start:marks[mark+1]]...)
		} else {
			copied, firstMark, closed := len(data), mark, 0
			data, closed = appendQuoted(data, text, open)
			if closed < 0 {
				return 0, 0, 0, ErrUnclosedQuote
			}
			for int(marks[mark+1]) <= closed { // these are part of the cell
				mark++
			}
			switch after := text[closed : marks[mark+1]-1]; {
			case len(after) == 0 || len(bytes.Trim(after, " \r")) == 0:
				data = append(data, separator)
			case mark == firstMark: // the quotes hold no separator or line end, so they are just text: "Best" mug
				data = append(data[:copied], text[start:marks[mark+1]]...)
			default:
				return 0, 0, 0, ErrUnclosedQuote
			}
		}
		marks, ended = append(marks, uint32(len(data))), text[marks[mark+1]-1] == '\n'
	}
	for next = line + 1; t.LineMarks[next] < mark; {
		next++
	}
	t.Data, t.Marks = data, marks
	return first, uint32(len(marks) - 1), next, nil
}

// appendQuoted appends the cell whose quote is at open, with doubled quotes single and line ends
// as line feeds. It returns the position after the closing quote, or -1. The text ends with a line feed.
func appendQuoted(data, text []byte, open int) (_ []byte, closed int) {
	for at := open + 1; at < len(text); at++ {
		c := text[at]
		if c == '"' {
			if at++; text[at] != '"' {
				return data, at
			}
		} else if c == '\r' && text[at+1] == '\n' {
			continue
		}
		data = append(data, c)
	}
	return data, -1
}
