package tablefile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"seglift/base/parallel"
	"seglift/table"
	"seglift/table/internal/parquettext"
	"seglift/table/notation"
)

const parquetBlockRows = 8192

// parquetSource gives Parquet's values to the same rules as text, so that ids stored as floats, or
// dates stored as strings, read as they would from CSV. Only floats are not written out on the way.
type parquetSource struct {
	file    *File
	parquet *parquet.File
	columns map[*Field]*parquet.Column
}

func (f *File) openParquet(content *io.SectionReader) (err error) {
	p := &parquetSource{file: f, columns: map[*Field]*parquet.Column{}}
	f.source, f.lineWord = p, "row"
	err = p.guarded(func() (err error) {
		p.parquet, err = parquet.OpenFile(content, content.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
		return err
	})
	if err != nil {
		return err
	}
	var size int64
	for _, group := range p.parquet.Metadata().RowGroups {
		size += group.TotalByteSize
	}
	cells := float64(p.parquet.NumRows()) * float64(len(p.parquet.Root().Columns()))
	if size > table.MaxBytes || cells > table.MaxBytes/2 { // as text, a cell takes two bytes or more
		return f.copies.TooManyBytes()
	}
	for _, column := range p.parquet.Root().Columns() {
		if !column.Leaf() || column.Repeated() {
			f.warnf("nested_column", "%s: column %s holds lists or records, and was left out. Flatten it if it is needed.",
				f.Name, notation.Quote(column.Name()))
			continue
		}
		if rowLabels.MatchString(column.Name()) {
			continue
		}
		field, err := f.addField(column.Name(), len(f.Fields)*(parquetBlockRows+1))
		if err != nil {
			return err
		}
		field.floats, p.columns[field] = column.Type().Kind() == parquet.Double, column
		field.sevenDigits = column.Type().Kind() == parquet.Float
		if field.sevenDigits || parquettext.IsDecimal(column.Type()) || p.isHalf(column) {
			field.style.decimal.get(func() notation.Reading { return notation.Point }) // it is we who write them out
		}
	}
	if len(f.Fields) == 0 {
		return f.copies.Damaged("Parquet", errors.New("it has no plain columns"))
	}
	return nil
}

// isHalf asks the file's own schema, since the library takes floats of sixteen bits for plain bytes.
func (p *parquetSource) isHalf(column *parquet.Column) bool {
	return slices.ContainsFunc(p.parquet.Metadata().Schema, func(element format.SchemaElement) bool {
		_, half := element.LogicalType.Value.(*format.Float16Type)
		return half && element.Name == column.Name() && column.Type().Kind() == parquet.FixedLenByteArray
	})
}

// guarded blames the file for the library's errors, and for its panics on damaged pages.
func (p *parquetSource) guarded(read func() error) (err error) {
	defer func() {
		if failure := recover(); failure != nil {
			err = p.file.copies.Damaged("Parquet", fmt.Errorf("%v", failure))
		}
	}()
	if err := read(); err != nil {
		return p.file.copies.Damaged("Parquet", err)
	}
	return nil
}

func (p *parquetSource) mostRows(context.Context) (int, error) {
	return max(0, int(p.parquet.NumRows())), nil
}

// plainSize counts two bytes at least for each cell, as text has, since a run of equal cells is stored in none.
func (p *parquetSource) plainSize() (size int64) {
	for _, group := range p.parquet.Metadata().RowGroups {
		size += max(group.TotalByteSize, 2*group.NumRows*int64(len(group.Columns)))
	}
	return size
}

func (p *parquetSource) cutter(fields []*Field) cutter {
	c := &parquetCutter{parquetSource: p}
	for _, field := range p.file.Fields {
		if slices.Contains(fields, field) {
			column := p.columns[field]
			reader := &parquetReader{
				field: field, column: column, format: parquettext.FormatterOf(column.Type()), groups: p.parquet.RowGroups(),
			}
			if p.isHalf(column) {
				reader.format = parquettext.AppendHalf
			}
			c.readers = append(c.readers, reader)
		}
	}
	return c
}

type parquetCutter struct {
	*parquetSource
	readers    []*parquetReader
	row, bytes int
}

// next decodes the block's columns side by side, since a column's pages must be read in turn.
func (c *parquetCutter) next(b *Block) (float64, error) {
	total := int(c.parquet.NumRows())
	rows := min(parquetBlockRows, total-c.row)
	if rows <= 0 {
		return 1, io.EOF
	}
	size := len(c.file.Fields) * (parquetBlockRows + 1)
	b.text.Marks, b.floats = slices.Grow(b.text.Marks[:0], size)[:size], slices.Grow(b.floats[:0], size)[:size]
	err := parallel.Each(context.Background(), len(c.readers), func(i int) error {
		return c.guarded(func() error { return c.readers[i].read(b, rows) })
	})
	if err != nil {
		return 0, err
	}
	b.text.Data = b.text.Data[:0]
	for _, r := range c.readers {
		marks, start := b.text.Marks[r.field.offset:][:rows+1], uint32(len(b.text.Data))
		for i := range marks {
			marks[i] += start
		}
		b.text.Data = append(b.text.Data, r.text...)
	}
	c.bytes += len(b.text.Data)
	if c.bytes > table.MaxBytes {
		return 0, c.file.copies.TooManyBytes()
	}
	b.rows = slices.Grow(b.rows[:0], rows)[:rows]
	for row := range b.rows {
		b.rows[row] = uint32(row)
	}
	b.position, b.firstLine, b.lines = c.row, c.row+1, b.rows
	c.row += rows
	return float64(c.row) / float64(total), nil
}

func (*parquetCutter) prepare(*Block) error { return nil }

// parquetReader reads one column through the row groups.
type parquetReader struct {
	field  *Field
	column *parquet.Column
	format parquettext.Formatter
	groups []parquet.RowGroup
	pages  parquet.Pages
	page   parquet.Page
	values parquet.ValueReader
	text   []byte
}

// read puts the next rows' floats or marks in b, and their text in r.text.
func (r *parquetReader) read(b *Block, rows int) error {
	const mostText = 64 << 20 // a dictionary lets a small file repeat a long value without end
	var batch [512]parquet.Value
	text, isFloats := r.text[:0], r.field.floats
	floats, marks := b.floats[r.field.offset:][:rows], b.text.Marks[r.field.offset:][:rows+1]
	marks[0] = 0
	for row := 0; row < rows; {
		n, err := r.readValues(batch[:min(len(batch), rows-row)])
		if err != nil {
			return err
		}
		for i := range n {
			switch value := &batch[i]; {
			case isFloats && value.IsNull():
				floats[row] = math.NaN()
			case isFloats:
				floats[row] = value.Double()
			case len(text) > mostText:
				return fmt.Errorf("column %s holds values far longer than a customer's attributes", notation.Quote(r.field.Name))
			default:
				if !value.IsNull() {
					text = r.format(text, value)
				}
				text = append(text, '\n')
				marks[row+1] = uint32(len(text))
			}
			row++
		}
	}
	r.text = text
	return nil
}

// readValues reads at least one value. They are valid until the next call.
func (r *parquetReader) readValues(values []parquet.Value) (int, error) {
	for {
		if r.page != nil {
			if n, err := r.values.ReadValues(values); n > 0 {
				return n, nil
			} else if !errors.Is(err, io.EOF) {
				return 0, errors.Join(err, io.ErrNoProgress)
			}
			parquet.Release(r.page)
			r.page = nil
		}
		if r.pages == nil {
			if len(r.groups) == 0 {
				return 0, io.ErrUnexpectedEOF
			}
			r.pages, r.groups = r.groups[0].ColumnChunks()[r.column.Index()].Pages(), r.groups[1:]
		}
		page, err := r.pages.ReadPage()
		if errors.Is(err, io.EOF) {
			err, r.pages = r.pages.Close(), nil
		} else if err == nil {
			r.page, r.values = page, page.Values()
		}
		if err != nil {
			return 0, err
		}
	}
}
