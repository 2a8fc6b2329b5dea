package snapshot

import (
	"context"
	"encoding/json"

	"seglift/base/chunk"
	"seglift/storage"
	"seglift/table"
)

// Part is one named, typed piece of a blob. It can be declared only in a [Layout], and with its
// way of erasing a person. Names and encodings are stored, so they never change.
type Part[Value any] struct {
	// Put stores the part in a blob that is being written.
	Put func(ctx context.Context, w *storage.BlobWriter, value Value) error
	// Get reads it back. A column that was never put has no rows.
	Get func(ctx context.Context, db *storage.DB, blob storage.Blob) (Value, error)
}

// Codec turns a document into bytes and back.
type Codec[Value any] struct {
	Encode func(Value) ([]byte, error)
	Decode func([]byte) (Value, error)
}

// JSON is the codec of most documents.
func JSON[Value any]() Codec[Value] {
	return Codec[Value]{
		Encode: func(value Value) ([]byte, error) { return json.Marshal(value) },
		Decode: func(data []byte) (value Value, err error) {
			err = json.Unmarshal(data, &value)
			return value, err
		},
	}
}

// Codes is the codec of a column with one byte for each row.
func Codes[Code ~uint8]() Codec[[]Code] {
	return Codec[[]Code]{
		Encode: func(codes []Code) ([]byte, error) { return convertBytes[byte](codes), nil },
		Decode: func(data []byte) ([]Code, error) { return convertBytes[Code](data), nil },
	}
}

func convertBytes[To, From ~uint8](from []From) []To {
	to := make([]To, len(from))
	for i, b := range from {
		to[i] = To(b)
	}
	return to
}

// Document declares a part that may hold something of a person. erase takes that out of the value that it is given.
func Document[Value any](layout *Layout, name string, codec Codec[Value], erase func(Value, Erasure)) Part[Value] {
	part := AnonymousDocument(layout, name, codec)
	layout.erasers = append(layout.erasers, func(ctx context.Context, db *storage.DB, blob storage.Blob, erasure Erasure) error {
		value, err := part.Get(ctx, db, blob)
		if err != nil {
			return err
		}
		erase(value, erasure)
		data, err := codec.Encode(value)
		if err != nil {
			return err
		}
		return db.RewriteBytes(ctx, blob, name, data)
	})
	return part
}

// AnonymousDocument declares a part that tells nothing of anyone once their id is gone, and so stays as it is.
func AnonymousDocument[Value any](_ *Layout, name string, codec Codec[Value]) Part[Value] {
	return Part[Value]{
		Put: func(ctx context.Context, w *storage.BlobWriter, value Value) error {
			data, err := codec.Encode(value)
			if err != nil {
				return err
			}
			return w.AddBytes(ctx, name, data)
		},
		Get: func(ctx context.Context, db *storage.DB, blob storage.Blob) (none Value, err error) {
			data, err := db.Bytes(ctx, blob, name)
			if err != nil {
				return none, err
			}
			return codec.Decode(data)
		},
	}
}

// AnonymousNumbers declares a column that an erasure leaves as it is, so that segments and arms keep their sizes and totals.
func AnonymousNumbers[Number chunk.Number](_ *Layout, name string) Part[[]Number] {
	return Part[[]Number]{
		Put: func(ctx context.Context, w *storage.BlobWriter, values []Number) error {
			return storage.AddNumbers(ctx, w, name, values)
		},
		Get: func(ctx context.Context, db *storage.DB, blob storage.Blob) ([]Number, error) {
			return storage.ReadNumbers[Number](ctx, db, blob, name)
		},
	}
}

// AnonymousColumns is [AnonymousNumbers] for several named columns of one length, such as outcomes.
func AnonymousColumns(_ *Layout, name string) Part[[]*table.Column] {
	return Part[[]*table.Column]{
		Put: func(ctx context.Context, w *storage.BlobWriter, columns []*table.Column) error {
			return w.AddRows(ctx, name, columns[0].Len(), func(lo, hi int) ([]byte, error) { return table.EncodeColumns(columns, lo, hi) })
		},
		Get: func(ctx context.Context, db *storage.DB, blob storage.Blob) ([]*table.Column, error) {
			chunks, err := db.Chunks(ctx, blob, name)
			if err != nil {
				return nil, err
			}
			return table.DecodeColumns(chunks)
		},
	}
}

// Strings declares a column of text, such as ids or addresses. An erasure blanks the person's row.
func Strings(layout *Layout, name string) Part[*table.Strings] {
	layout.erasers = append(layout.erasers, func(ctx context.Context, db *storage.DB, blob storage.Blob, erasure Erasure) error {
		return db.EraseStrings(ctx, blob, name, erasure.Rows)
	})
	return Part[*table.Strings]{
		Put: func(ctx context.Context, w *storage.BlobWriter, values *table.Strings) error {
			return w.AddStrings(ctx, name, values)
		},
		Get: func(ctx context.Context, db *storage.DB, blob storage.Blob) (*table.Strings, error) {
			return db.Strings(ctx, blob, name)
		},
	}
}

// TablePart is a whole table in a blob, of which one column can be read without the rest.
type TablePart struct{ name string }

// Table declares a table. An erasure blanks the person's id and every cell of their row.
func Table(layout *Layout, name string) TablePart {
	layout.erasers = append(layout.erasers, func(ctx context.Context, db *storage.DB, blob storage.Blob, erasure Erasure) error {
		stored, err := db.Table(ctx, blob, name)
		if err != nil {
			return err
		}
		return stored.Erase(ctx, erasure.Rows)
	})
	return TablePart{name}
}

// Put stores the table in a blob that is being written.
func (p TablePart) Put(ctx context.Context, w *storage.BlobWriter, t *table.Table) error {
	return w.AddTable(ctx, p.name, t)
}

// Open finds the table, and reads none of its rows yet.
func (p TablePart) Open(ctx context.Context, db *storage.DB, blob storage.Blob) (*storage.StoredTable, error) {
	return db.Table(ctx, blob, p.name)
}
