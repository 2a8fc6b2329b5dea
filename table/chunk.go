package table

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/parquet-go/parquet-go"

	"seglift/base/bulk"
	"seglift/base/chunk"
	"seglift/base/parallel"
)

// A chunk is a run of rows as a Parquet file of its own, for keeping in a database. Its metadata
// has what Parquet's types cannot say. It holds no statistics, which would be copies of cells.
// Dictionaries keep it small: compression as well would cost more time than it saves the database.
const chunkVersion = 1

type chunkHeader struct {
	Version int           `json:"version"`
	Columns []chunkColumn `json:"columns"`
	// TextBytes lets chunks of strings be decoded side by side, each into its own place.
	TextBytes int `json:"text_bytes,omitempty"`
}

type chunkColumn struct {
	Name  string `json:"name"`
	Kind  Kind   `json:"kind"`
	Fault string `json:"fault,omitempty"`

	node parquet.Node
	// fill gives the values of the chunk's rows, from first on.
	fill func(values []parquet.Value, first int)
}

var (
	plainText      = parquet.Encoded(parquet.String(), &parquet.DeltaLengthByteArray)
	repeatedText   = parquet.Encoded(parquet.String(), &parquet.RLEDictionary)
	repeatedNumber = parquet.Encoded(parquet.Leaf(parquet.DoubleType), &parquet.RLEDictionary)
)

// EncodeStrings returns a chunk of strings, such as a slice of a table's ids.
func EncodeStrings(s *Strings) ([]byte, error) {
	column := chunkColumn{Name: "value", Kind: Text, node: plainText, fill: func(values []parquet.Value, first int) {
		for i := range values {
			values[i] = parquet.ByteArrayValue(s.Bytes(first + i))
		}
	}}
	return encodeChunk(chunkHeader{chunkVersion, []chunkColumn{column}, len(s.text)}, s.Len())
}

// EncodeColumns returns a chunk of the rows [lo, hi) of one column or more. It holds only the levels that those rows have.
func EncodeColumns(columns []*Column, lo, hi int) ([]byte, error) {
	header := chunkHeader{Version: chunkVersion}
	for _, c := range columns {
		header.Columns = append(header.Columns, c.chunkFrom(lo))
	}
	return encodeChunk(header, hi-lo)
}

func (c *Column) chunkFrom(lo int) chunkColumn {
	if c.Kind != Text {
		return chunkColumn{c.Name, c.Kind, c.Fault, repeatedNumber, func(values []parquet.Value, first int) {
			for i, number := range c.Numbers[lo+first:][:len(values)] {
				values[i] = parquet.DoubleValue(number)
			}
		}}
	}
	node := repeatedText
	if c.Levels.Len() > c.Len()/2 { // such as e-mail addresses
		node = plainText
	}
	return chunkColumn{c.Name, c.Kind, c.Fault, node, func(values []parquet.Value, first int) {
		for i, code := range c.Codes[lo+first:][:len(values)] {
			var level []byte
			if code >= 0 {
				level = c.Levels.Bytes(int(code))
			}
			values[i] = parquet.ByteArrayValue(level)
		}
	}}
}

func encodeChunk(header chunkHeader, rows int) ([]byte, error) {
	metadata, err := chunk.WithHeader(header)
	if err != nil {
		return nil, err
	}
	group, options := parquet.Group{}, []parquet.WriterOption{metadata, parquet.WriteBufferSize(0)}
	for _, c := range header.Columns {
		group[c.Name], options = c.node, append(options, parquet.SkipPageBounds(c.Name), parquet.SkipPageStatistics(c.Name))
	}
	if len(group) < len(header.Columns) {
		return nil, errors.New("table: two columns of a chunk have one name")
	}
	var file bytes.Buffer
	schema := parquet.NewSchema("chunk", group)
	w := parquet.NewWriter(&file, append(options, schema)...)
	batch := make([]parquet.Value, 1024)
	for _, c := range header.Columns {
		leaf, _ := schema.Lookup(c.Name)
		for first := 0; first < rows; first += len(batch) {
			values := batch[:min(len(batch), rows-first)]
			c.fill(values, first)
			if _, err := w.ColumnWriters()[leaf.ColumnIndex].WriteRowValues(values); err != nil {
				return nil, err
			}
		}
	}
	if err := w.Close(); err != nil {
		return nil, err
	}
	return file.Bytes(), nil
}

// DecodeStrings joins chunks made by [EncodeStrings].
func DecodeStrings(chunks ...[]byte) (*Strings, error) {
	files, rows, offsets := make([]chunk.Chunk, len(chunks)), make([]int, len(chunks)+1), make([]int, len(chunks)+1)
	for i, data := range chunks {
		file, header, err := openChunk(data)
		if err != nil {
			return nil, err
		}
		files[i], rows[i+1], offsets[i+1] = file, rows[i]+file.Rows(), offsets[i]+header.TextBytes
	}
	all := &Strings{text: bulk.Make[byte](int(arenaOffset(offsets[len(chunks)]))), ends: bulk.Make[uint32](rows[len(chunks)])}
	return all, parallel.Each(context.Background(), len(chunks), func(i int) error {
		// All the text before this chunk's is in its view, but only its own is written.
		part := Strings{text: all.text[:offsets[i]:offsets[i+1]], ends: all.ends[rows[i]:rows[i]:rows[i+1]]}
		err := part.AppendChunk(files[i], "value")
		if err == nil && (len(part.text) != offsets[i+1] || part.Len() != files[i].Rows()) {
			return chunk.ErrUnknown
		}
		return err
	})
}

// AppendChunk adds the strings of a chunk's column.
func (s *Strings) AppendChunk(stored chunk.Chunk, column string) error {
	return stored.EachPage(column, s.appendPage)
}

func (s *Strings) appendPage(page parquet.Page) {
	data := page.Data()
	text, offsets := data.ByteArray()
	if len(offsets) == 0 {
		return
	}
	shift, rows := uint32(len(s.text))-offsets[0], s.Len()
	s.text, s.ends = append(s.text, text[offsets[0]:offsets[len(offsets)-1]]...), append(s.ends, offsets[1:]...)
	added := s.ends[rows:]
	for i := range added {
		added[i] += shift
	}
}

// DecodeColumns joins chunks that [EncodeColumns] made of the same columns.
func DecodeColumns(chunks [][]byte) ([]*Column, error) {
	var header chunkHeader
	files, rows := make([]chunk.Chunk, len(chunks)), 0
	for i, data := range chunks {
		var err error
		if files[i], header, err = openChunk(data); err != nil {
			return nil, err
		}
		rows += files[i].Rows()
	}
	columns := make([]*Column, len(header.Columns))
	return columns, parallel.Each(context.Background(), len(columns), func(i int) error {
		stored := header.Columns[i]
		columns[i] = &Column{Name: stored.Name, Kind: stored.Kind, Fault: stored.Fault}
		if stored.Kind == Text {
			return columns[i].decodeText(files, rows)
		}
		return columns[i].decodeNumbers(files, rows)
	})
}

func (c *Column) decodeNumbers(files []chunk.Chunk, rows int) error {
	c.Numbers = make([]float64, 0, rows)
	return eachPage(files, c.Name, func(page parquet.Page) {
		data, dictionary := page.Data(), page.Dictionary().Page().Data()
		numbers := dictionary.Double()
		for _, code := range data.Int32() {
			c.Numbers = append(c.Numbers, numbers[code])
		}
	})
}

func (c *Column) decodeText(files []chunk.Chunk, rows int) error {
	var (
		spellings  Strings // of every dictionary, and of every page without one
		dictionary parquet.Dictionary
		first      int32 // of that dictionary's
	)
	c.Codes = slices.Grow(c.Codes, rows)
	err := eachPage(files, c.Name, func(page parquet.Page) {
		if page.Dictionary() == nil {
			for row := range page.NumRows() {
				c.Codes = append(c.Codes, int32(spellings.Len())+int32(row))
			}
			spellings.appendPage(page)
			return
		}
		if page.Dictionary() != dictionary {
			dictionary, first = page.Dictionary(), int32(spellings.Len())
			spellings.appendPage(dictionary.Page())
		}
		data := page.Data()
		for _, code := range data.Int32() {
			c.Codes = append(c.Codes, first+code)
		}
	})
	var codes []int32
	codes, c.Levels = Distinct(&spellings)
	Recode(c.Codes, codes)
	return err
}

func eachPage(files []chunk.Chunk, column string, visit func(parquet.Page)) error {
	for _, file := range files {
		if err := file.EachPage(column, visit); err != nil {
			return err
		}
	}
	return nil
}

func openChunk(data []byte) (chunk.Chunk, chunkHeader, error) {
	stored, header, err := chunk.OpenWithHeader[chunkHeader](data)
	if err == nil && header.Version != chunkVersion {
		err = chunk.ErrUnknown
	}
	return stored, header, err
}
