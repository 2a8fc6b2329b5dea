package storage

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"seglift/base/parallel"
	"seglift/table"
)

// AddStrings stores a column of text, such as customer ids, as a part.
func (w *BlobWriter) AddStrings(ctx context.Context, part string, values *table.Strings) error {
	return w.AddRows(ctx, part, values.Len(), func(lo, hi int) ([]byte, error) {
		return table.EncodeStrings(values.Slice(lo, hi))
	})
}

// Strings returns the column that [BlobWriter.AddStrings] stored.
func (db *DB) Strings(ctx context.Context, blob Blob, part string) (*table.Strings, error) {
	chunks, err := db.Chunks(ctx, blob, part)
	if err != nil {
		return nil, err
	}
	return table.DecodeStrings(chunks...)
}

// EraseStrings blanks some rows of what [BlobWriter.AddStrings] stored, inside [DB.Erase].
func (db *DB) EraseStrings(ctx context.Context, blob Blob, part string, rows []int) error {
	return db.eraseRows(ctx, blob, part, rows, func(chunk []byte, rows []int) ([]byte, error) {
		values, err := table.DecodeStrings(chunk)
		if err != nil {
			return nil, err
		}
		t := &table.Table{IDs: values}
		t.Erase(rows...)
		return table.EncodeStrings(t.IDs)
	})
}

// eraseRows rewrites only the chunks that hold the rows. erase is given their places in the chunk.
func (db *DB) eraseRows(
	ctx context.Context, blob Blob, part string, rows []int, erase func(chunk []byte, rows []int) ([]byte, error),
) error {
	byChunk := map[int][]int{}
	for _, row := range rows {
		byChunk[row/ChunkRows] = append(byChunk[row/ChunkRows], row%ChunkRows)
	}
	for seq, rows := range byChunk {
		var chunk Chunk
		found := db.read(ctx).Find(&chunk, "blob_id = ? AND part = ? AND seq = ?", blob, part, seq)
		if found.Error != nil || found.RowsAffected == 0 { // a blob need not have every part
			return found.Error
		}
		data, err := erase(chunk.Data, rows)
		if err != nil {
			return err
		}
		if err := db.RewriteChunk(ctx, blob, part, seq, data); err != nil {
			return err
		}
	}
	return nil
}

// StoredTable is a table inside a blob. Its ids and each of its columns are separate parts,
// so that one can be read without the rest.
type StoredTable struct {
	db   *DB
	blob Blob
	part string

	Name     string         `json:"name"`
	IDColumn string         `json:"id_column"`
	Columns  []StoredColumn `json:"columns"`
}

// StoredColumn is what a column's chunks leave out. A fault may quote a cell, so it is kept in this one place.
type StoredColumn struct {
	Name  string `json:"name"`
	Fault string `json:"fault,omitempty"`
}

func (s *StoredTable) idPart() string          { return s.part + "/ids" }
func (s *StoredTable) columnPart(i int) string { return fmt.Sprint(s.part, "/", i) }

// AddTable stores a table that has at least one row.
func (w *BlobWriter) AddTable(ctx context.Context, part string, t *table.Table) error {
	stored := &StoredTable{part: part, Name: t.Name, IDColumn: t.IDColumn}
	if err := w.AddStrings(ctx, stored.idPart(), t.IDs); err != nil {
		return err
	}
	for i, column := range t.Columns {
		stored.Columns = append(stored.Columns, StoredColumn{column.Name, column.Fault})
		cells := *column
		cells.Fault = ""
		err := w.AddRows(ctx, stored.columnPart(i), t.Len(), func(lo, hi int) ([]byte, error) {
			return table.EncodeColumns([]*table.Column{&cells}, lo, hi)
		})
		if err != nil {
			return err
		}
	}
	header, err := json.Marshal(stored)
	if err != nil {
		return err
	}
	return w.AddBytes(ctx, part, header)
}

// Table finds what [BlobWriter.AddTable] stored, and reads none of its rows yet.
func (db *DB) Table(ctx context.Context, blob Blob, part string) (*StoredTable, error) {
	header, err := db.Bytes(ctx, blob, part)
	if err != nil {
		return nil, err
	}
	stored := &StoredTable{db: db, blob: blob, part: part}
	return stored, json.Unmarshal(header, stored)
}

// Header returns the table with no rows, in which to find columns by name.
func (s *StoredTable) Header() *table.Table {
	header := &table.Table{Name: s.Name, IDColumn: s.IDColumn, IDs: &table.Strings{}}
	for _, column := range s.Columns {
		header.Columns = append(header.Columns, &table.Column{Name: column.Name, Fault: column.Fault})
	}
	return header
}

// IDs reads the customer ids.
func (s *StoredTable) IDs(ctx context.Context) (*table.Strings, error) {
	return s.db.Strings(ctx, s.blob, s.idPart())
}

// Column reads one column, by a name in any case and punctuation.
func (s *StoredTable) Column(ctx context.Context, name string) (*table.Column, error) {
	header := s.Header()
	found, err := header.Require(name)
	if err != nil {
		return nil, err
	}
	return s.column(ctx, slices.Index(header.Columns, found))
}

func (s *StoredTable) column(ctx context.Context, i int) (*table.Column, error) {
	chunks, err := s.db.Chunks(ctx, s.blob, s.columnPart(i))
	if err != nil {
		return nil, err
	}
	columns, err := table.DecodeColumns(chunks)
	if err != nil {
		return nil, err
	}
	columns[0].Fault = s.Columns[i].Fault
	return columns[0], nil
}

// Read reads the whole table, several columns at a time, and so not inside a transaction.
func (s *StoredTable) Read(ctx context.Context) (t *table.Table, err error) {
	t = s.Header()
	if t.IDs, err = s.IDs(ctx); err != nil {
		return nil, err
	}
	return t, parallel.Each(ctx, len(t.Columns), func(i int) (err error) {
		t.Columns[i], err = s.column(ctx, i)
		return err
	})
}

// Erase blanks the ids and every cell of some rows, inside [DB.Erase]. Faults lose the cells that they quote.
func (s *StoredTable) Erase(ctx context.Context, rows []int) error {
	header := s.Header()
	header.Erase()
	for i, column := range header.Columns {
		s.Columns[i].Fault = column.Fault
		if err := s.db.eraseRows(ctx, s.blob, s.columnPart(i), rows, eraseCells); err != nil {
			return err
		}
	}
	if err := s.db.EraseStrings(ctx, s.blob, s.idPart(), rows); err != nil {
		return err
	}
	data, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return s.db.RewriteBytes(ctx, s.blob, s.part, data)
}

func eraseCells(chunk []byte, rows []int) ([]byte, error) {
	columns, err := table.DecodeColumns([][]byte{chunk})
	if err != nil {
		return nil, err
	}
	n := columns[0].Len()
	t := &table.Table{IDs: table.StringsOf(make([]string, n)...), Columns: columns}
	t.Erase(rows...)
	return table.EncodeColumns(t.Columns, 0, n)
}
