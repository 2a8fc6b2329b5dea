package tablefile

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"seglift/table"
	"seglift/table/notation"
)

func TestGatherKeepsTheFilesOrderAndItsFirstError(t *testing.T) {
	const rows = 300_000
	var text strings.Builder
	text.WriteString("id,plan\n")
	for row := range rows {
		fmt.Fprintf(&text, "%d,basic\n", row)
	}
	f := must(OpenReader(strings.NewReader(text.String()), "test.csv", Options{}))
	defer f.Close()
	gather := func(refuseFrom int) (ids table.Strings, err error) {
		err = Gather(t.Context(), f, f.Fields[:1], func(b *Block, part *table.Strings) error {
			if b.Line(0) >= refuseFrom {
				return fmt.Errorf("%d", b.position)
			}
			return b.IDs(f.Fields[0], part)
		}, func(part *table.Strings, done float64) error {
			ids.Extend(part, done)
			return nil
		})
		return ids, err
	}

	ids, err := gather(2 * rows)
	if err != nil || ids.Len() != rows {
		t.Fatalf("got %d rows, %v", ids.Len(), err)
	}
	for row := range rows {
		if ids.At(row) != fmt.Sprint(row) {
			t.Fatalf("row %d is %s", row, ids.At(row))
		}
	}
	ids, err = gather(rows / 2)
	if err == nil || err.Error() != fmt.Sprint(ids.Len()) {
		t.Errorf("kept %d rows, and then failed at row %v", ids.Len(), err)
	}
}

func TestTimesAgreesWithTime(t *testing.T) {
	cells := []string{
		"2026-03-02T09:00:00Z", "2026-03-02T10:00:00.25+01:00", "2026-03-02 11:00:00", "2026-03-02", "2026-03-03 00:00:00 -0500",
		" 2026-03-04T09:00:00Z", "5 Mar 2026", "2026-02-30", "",
	}
	for _, header := range []string{"created", "created (UTC)"} {
		for _, zone := range []string{"", "America/New_York"} {
			f := must(OpenReader(strings.NewReader("id,"+header+"\na,"+strings.Join(cells, "\na,")), "test.csv", Options{TimeZone: zone}))
			defer f.Close()
			for b := range f.blocks(f.Fields) {
				got, want := make([]notation.Time, len(cells)), slices.Repeat([]notation.Time{Unread}, len(cells))
				b.Times(f.Fields[1], got)
				for row := range want {
					if one, err := b.Time(f.Fields[1], row); err == nil {
						want[row] = one
					}
				}
				if !slices.Equal(got, want) {
					t.Errorf("%s in %q: got %v, want %v", header, zone, got, want)
				}
			}
		}
	}
}

func TestCodesTellEveryCellApart(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cells := rapid.SliceOfN(rapid.StringMatching(`a{0,17}[a\x01é]?a{0,2}`), 1, 50).Draw(t, "cells")
		b, codes := new(Block), make([]int32, len(cells))
		for _, cell := range cells {
			b.rows = append(b.rows, b.text.Append([]string{cell}))
		}
		texts := b.Codes(new(Field), codes)
		for row, cell := range cells {
			if got := texts.At(int(codes[row])); got != notation.Clean(cell) {
				t.Fatalf("%q is read as %q", cell, got)
			}
		}
	})
}
