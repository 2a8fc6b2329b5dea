package table

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"seglift/base/parallel"
	"seglift/base/problem"
	"seglift/table/notation"
)

// Writer streams CSV that is safe to open in a spreadsheet, and that [Open] reads back unchanged.
// The first failure to write ends the output, and Flush returns it.
type Writer struct {
	out    io.Writer
	buffer []byte
	inRow  bool
	err    error
}

// NewWriter returns a Writer that has written the header, if there is one.
func NewWriter(out io.Writer, header ...string) *Writer {
	w := &Writer{out: out}
	for _, name := range header {
		w.Text(name)
	}
	if len(header) > 0 {
		w.EndRow()
	}
	return w
}

// Text writes a cell, with a leading apostrophe if it [NeedsGuard].
func (w *Writer) Text(text string) {
	w.separate()
	quoted := false
	for i := 0; i < len(text) && !quoted; i++ {
		quoted = needsQuotes[text[i]]
	}
	if quoted {
		w.buffer, text = append(w.buffer, '"'), strings.ReplaceAll(text, `"`, `""`)
	}
	if notation.NeedsGuard(text) {
		w.buffer = append(w.buffer, '\'')
	}
	w.buffer = append(w.buffer, text...)
	if quoted {
		w.buffer = append(w.buffer, '"')
	}
}

// ID writes an id for a program that must match it exactly. It gets no apostrophe if it [IsInert].
func (w *Writer) ID(id string) {
	if !notation.NeedsGuard(id) || !IsInert(id) {
		w.Text(id)
		return
	}
	w.separate()
	w.buffer = append(w.buffer, id...)
}

// IsInert reports whether text has only letters, digits and _.@+-, with which a spreadsheet can call no function.
func IsInert(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_.@+-", r)
	})
}

// needsQuotes includes the other separators, at which a spreadsheet in another locale would start a cell.
var needsQuotes = [256]bool{',': true, '"': true, '\n': true, '\r': true, ';': true, '\t': true}

// Number writes the shortest text that reads back as value. NaN is a blank cell.
func (w *Writer) Number(value float64) {
	w.separate()
	w.buffer = notation.AppendNumber(w.buffer, value)
}

// Int writes a whole number.
func (w *Writer) Int(value int) {
	w.separate()
	w.buffer = strconv.AppendInt(w.buffer, int64(value), 10)
}

func (w *Writer) separate() {
	if w.inRow {
		w.buffer = append(w.buffer, ',')
	}
	w.inRow = true
}

// EndRow ends the row.
func (w *Writer) EndRow() {
	if w.endLine(); len(w.buffer) >= 64<<10 {
		_ = w.Flush() // the error is kept
	}
}

func (w *Writer) endLine() { w.buffer, w.inRow = append(w.buffer, '\n'), false }

// Flush writes what is buffered, and returns the first error of any write.
func (w *Writer) Flush() error {
	if w.err == nil && len(w.buffer) > 0 {
		_, w.err = w.out.Write(w.buffer)
	}
	w.buffer = w.buffer[:0]
	return w.err
}

// WriteRows writes a header and then n rows, whose cells come from a function that may also write none, to leave its row out.
// Runs of rows are worded side by side, and each is written in its turn while later ones are worded.
func WriteRows(out io.Writer, header []string, n int, cells func(w *Writer, row int)) error {
	const runRows = 1 << 14
	runs := parallel.BlockCount(n, runRows)
	turns := make([]chan error, runs+1) // each run is handed the outcome of the writes before it
	for i := range turns {
		turns[i] = make(chan error, 1)
	}
	turns[0] <- NewWriter(out, header...).Flush()
	buffers := sync.Pool{New: func() any { return new([]byte) }}
	err := parallel.Each(context.Background(), runs, func(run int) error {
		buffer := buffers.Get().(*[]byte)
		defer buffers.Put(buffer)
		w := Writer{out: out, buffer: *buffer}
		for row := run * runRows; row < min((run+1)*runRows, n); row++ {
			if cells(&w, row); w.inRow {
				w.endLine()
			}
		}
		w.err = <-turns[run]
		turns[run+1] <- w.Flush()
		*buffer = w.buffer
		return w.err
	})
	if err != nil {
		return err
	}
	return <-turns[runs]
}

// WriteCSV writes the table, with its ids first as customer_id.
func (t *Table) WriteCSV(out io.Writer) error {
	return WriteRows(out, append([]string{"customer_id"}, t.headers()...), t.Len(), func(w *Writer, row int) {
		w.Text(t.IDs.At(row))
		for _, c := range t.Columns {
			if c.Kind == Number {
				w.Number(c.Numbers[row])
			} else {
				w.Text(c.Text(row))
			}
		}
	})
}

// WriteFile writes a file whole or not at all: what was at path stays until write has succeeded.
func WriteFile(path string, write func(io.Writer) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	draft := filepath.Join(filepath.Dir(path), ".seglift-"+strconv.FormatUint(rand.Uint64(), 36))
	flags, mode := os.O_CREATE|os.O_EXCL, os.FileMode(0o666)
	if existing, err := os.Stat(path); err == nil {
		mode = existing.Mode().Perm()
		if !existing.Mode().IsRegular() {
			draft, flags = path, 0 // a pipe or a device is written to, never replaced
		}
	}
	file, err := os.OpenFile(draft, os.O_WRONLY|flags, mode)
	if err != nil {
		return problem.Invalid.Errorf("cannot write %s: %v; choose a file in a folder that exists and can be written to",
			path, errors.Unwrap(err))
	}
	err = errors.Join(write(file), file.Close())
	if draft == path {
		return err
	}
	if err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(draft))
	}
	return nil
}
