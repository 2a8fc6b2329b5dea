package tablefile

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"io"
	"regexp"

	"seglift/table/internal/layout"
	"seglift/table/internal/unpack"
)

// withCommas rewrites the text line for line, and returns its new head.
func (t *textSource) withCommas(cell *regexp.Regexp) ([]byte, error) {
	content, err := t.file.copies.Temporary(func(w io.Writer) error {
		lines, out := bufio.NewScanner(unpack.FromStart(t.content)), csv.NewWriter(w)
		lines.Buffer(nil, maxRowBytes)
		if t.bareCR {
			lines.Split(scanToReturn)
		}
		count := 0
		for ; lines.Scan(); count++ {
			if err := out.Write(layout.CutAtSpaces(lines.Text(), cell)); err != nil {
				return err
			}
		}
		if errors.Is(lines.Err(), bufio.ErrTooLong) {
			return t.rowTooLong(count + 1)
		}
		out.Flush()
		return cmp.Or(lines.Err(), out.Error())
	})
	if err != nil {
		return nil, err
	}
	t.content, t.end, t.spaced = content, content.Size(), true
	return t.head()
}

func scanToReturn(data []byte, atEnd bool) (int, []byte, error) {
	if i := bytes.IndexByte(data, '\r'); i >= 0 {
		return i + 1, data[:i], nil
	}
	return bufio.ScanLines(data, atEnd)
}
