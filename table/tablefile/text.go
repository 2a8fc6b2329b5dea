package tablefile

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"seglift/base/human"
	"seglift/base/parallel"
	"seglift/base/problem"
	"seglift/table/internal/csvsplit"
)

// blockBytes keeps a block, its marks and its results within the processor's own cache.
const blockBytes = 256 << 10

// textSource is delimited UTF-8 text.
type textSource struct {
	file      *File
	content   *io.SectionReader
	sheet     bool // made from a worksheet, whose rows have no set length
	spaced    bool // made from columns that spaces set apart
	bareCR    bool // lines end in a carriage return alone
	separator byte

	start, end int64  // the rows below the header and above any footer
	firstLine  int    // the line at start
	width      int    // cells up to the last named column
	headerLine string // without its line end, which exports joined end to end repeat
}

// load reads size bytes at offset into buffer, or those that come before end, with line ends as line feeds.
func (t *textSource) load(buffer []byte, offset int64, size int) (data []byte, atEnd bool, err error) {
	size = int(min(int64(size), t.end-offset))
	data = slices.Grow(buffer[:0], size+blockSlack)[:size]
	if n, err := t.content.ReadAt(data, offset); n < size {
		return nil, false, fmt.Errorf("reading %s: %w", t.file.Name, err)
	}
	if t.bareCR {
		copy(data, bytes.ReplaceAll(data, []byte{'\r'}, []byte{'\n'}))
	}
	atEnd = offset+int64(size) == t.end
	if atEnd && size > 0 && data[size-1] != '\n' {
		data = append(data, '\n')
	}
	return data, atEnd, nil
}

func (t *textSource) mostRows(ctx context.Context) (int, error) {
	const share = 16 * blockBytes
	var rows atomic.Int64
	buffers := sync.Pool{New: func() any { return new([]byte) }}
	err := parallel.Each(ctx, parallel.BlockCount(int(t.end-t.start), share), func(i int) (err error) {
		data := buffers.Get().(*[]byte)
		defer buffers.Put(data)
		from := t.start + int64(i)*share
		for offset := from; offset < min(from+share, t.end) && err == nil; offset += blockBytes {
			*data, _, err = t.load(*data, offset, blockBytes)
			rows.Add(int64(countLines(*data)))
		}
		return err
	})
	return int(rows.Load()), err
}

func (t *textSource) plainSize() int64 { return t.end - t.start }

func countLines(data []byte) int { return bytes.Count(data, []byte{'\n'}) }

func (t *textSource) cutter([]*Field) cutter {
	return &textCutter{textSource: t, offset: t.start}
}

type textCutter struct {
	*textSource
	offset int64
	lines  int
}

func (c *textCutter) next(b *Block) (float64, error) {
	if c.offset >= c.end {
		return 1, io.EOF
	}
	b.position, b.firstLine = c.lines, c.firstLine+c.lines
	for size := blockBytes; size <= maxRowBytes; size *= 4 {
		data, atEnd, err := c.load(b.text.Data, c.offset, size)
		if err != nil {
			return 0, err
		}
		if !atEnd {
			data = data[:csvsplit.WholeRecords(data, c.separator)]
		}
		b.text.Data = data
		if len(data) > 0 {
			c.offset, c.lines = c.offset+int64(len(data)), c.lines+countLines(data)
			return min(1, float64(c.offset)/float64(c.end)), nil
		}
	}
	return 0, c.rowTooLong(b.firstLine)
}

func (t *textSource) rowTooLong(line int) error {
	return problem.TooLarge.Errorf("%s, %s %d: the row is longer than the limit of %s MiB; look for a quote that is never closed",
		t.file.Name, t.file.lineWord, line, human.Count(maxRowBytes>>20))
}

// checkEncoding refuses data, which begins on the given line, unless it is UTF-8.
func (t *textSource) checkEncoding(data []byte, line int) error {
	if utf8.Valid(data) {
		return nil
	}
	for text := range bytes.Lines(data) {
		if !utf8.Valid(text) {
			break
		}
		line++
	}
	return t.notUTF8(line)
}

func (t *textSource) notUTF8(line int) error {
	return t.file.errorAt(line, nil, "the text is not UTF-8; save the file as CSV UTF-8, or choose its %s, such as windows-1252",
		problem.Setting("encoding"))
}
