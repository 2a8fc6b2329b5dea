package table

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestTextNeverBecomesAFormula(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "@SUM(A1)": "'@SUM(A1)", "-2+3": "'-2+3", "-2-3": "'-2-3", "-A1": "'-A1", "@ann": "'@ann", "+cmd|'/c x'!A0": "'+cmd|'/c x'!A0",
		"\t=1": "\"'\t=1\"", "'=1": "''=1", "a;=1": `"a;=1"`, `say "hi"`: `"say ""hi"""`,
		"+15551234567": "+15551234567", "+1 555 123 4567": "+1 555 123 4567", "-5.5": "-5.5", "'tis": "'tis",
	} {
		var out strings.Builder
		w := NewWriter(&out)
		w.Text(text)
		if err := w.Flush(); err != nil || out.String() != want {
			t.Errorf("%q: got %s, want %s", text, out.String(), want)
		}
	}
}

func TestWriteFileIsAllOrNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out.csv")
	write := func(text string, failure error) error {
		return WriteFile(path, func(w io.Writer) error {
			must(io.WriteString(w, text))
			return failure
		})
	}
	must(0, write("first", nil))
	if err := write("half", io.ErrShortWrite); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("got %v", err)
	}
	if left := must(os.ReadDir(filepath.Dir(path))); len(left) != 1 || string(must(os.ReadFile(path))) != "first" {
		t.Errorf("a failed write left %v", left)
	}
	path = filepath.Join(path, "below a file")
	if err := write("", nil); err == nil || !strings.Contains(err.Error(), "cannot write") {
		t.Errorf("got %v", err)
	}
}

func TestWriteRowsStopsAtAFailedWrite(t *testing.T) {
	for _, c := range []struct{ rows, room int }{{0, 0}, {150_001, 0}, {150_001, 200_000}} {
		reader, writer := io.Pipe()
		go func() {
			_, _ = io.CopyN(io.Discard, reader, int64(c.room))
			reader.CloseWithError(syscall.ENOSPC)
		}()
		if err := WriteRows(writer, []string{"row"}, c.rows, (*Writer).Int); !errors.Is(err, syscall.ENOSPC) {
			t.Errorf("%d rows with room for %d bytes gave %v", c.rows, c.room, err)
		}
	}
}

func TestWriteRowsAgreesWithOneWriter(t *testing.T) {
	const rows = 150_001
	isLeftOut := func(row int) bool { return row%(1<<14) == 0 || row%7 == 0 }
	var got, want strings.Builder
	plain := NewWriter(&want, "row")
	for row := range rows {
		if !isLeftOut(row) {
			plain.Int(row)
			plain.EndRow()
		}
	}
	err := WriteRows(&got, []string{"row"}, rows, func(w *Writer, row int) {
		if !isLeftOut(row) {
			w.Int(row)
		}
	})
	if err := errors.Join(err, plain.Flush()); err != nil || got.String() != want.String() {
		t.Errorf("wrote %d bytes that differ from the %d wanted, with %v", got.Len(), want.Len(), err)
	}
}
