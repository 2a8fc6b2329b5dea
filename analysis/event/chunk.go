package event

import (
	"bytes"
	"cmp"
	"errors"

	"github.com/parquet-go/parquet-go"

	"seglift/base/chunk"
)

// A chunk is a batch as a Parquet file, with the labels in its metadata.
// Version 2 added the column of addresses, and the labels' currency, route and newest order.
const chunkVersion = 2

type chunkHeader struct {
	Version int     `json:"version"`
	Labels  []Label `json:"labels"`
}

type chunkRow struct {
	Customer string  `parquet:"customer_id,delta"`
	Email    string  `parquet:"email,delta"`
	EventID  string  `parquet:"event_id,delta"`
	OrderID  string  `parquet:"order_id,delta"`
	Micros   int64   `parquet:"micros,delta"`
	Load     int64   `parquet:"load,delta"`
	Value    float64 `parquet:"value"`
	Refunded float64 `parquet:"refunded"`
	Label    int32   `parquet:"label,delta"`
}

// Encode returns the batch as a chunk for storage.
func (b *Batch) Encode() ([]byte, error) {
	header, err := chunk.WithHeader(chunkHeader{chunkVersion, b.labels})
	if err != nil {
		return nil, err
	}
	var file bytes.Buffer
	w := parquet.NewGenericWriter[chunkRow](&file, header, parquet.Compression(&parquet.Snappy), parquet.WriteBufferSize(0))
	rows := make([]chunkRow, 0, min(b.Len(), 1024))
	for i := range b.Len() {
		rows = append(rows, chunkRow{
			b.customers.At(i), b.emails.At(i), b.eventIDs.At(i), b.orderIDs.At(i),
			b.micros[i], b.loads[i], b.values[i], b.refunded[i], b.codes[i],
		})
		if len(rows) == cap(rows) || i == b.Len()-1 {
			if _, err := w.Write(rows); err != nil {
				return nil, err
			}
			rows = rows[:0]
		}
	}
	if err := w.Close(); err != nil {
		return nil, err
	}
	return file.Bytes(), nil
}

// Decode returns the batch that [Batch.Encode] made a chunk of.
func Decode(data []byte) (*Batch, error) {
	stored, header, err := chunk.OpenWithHeader[chunkHeader](data)
	if err != nil || header.Version < 1 || header.Version > chunkVersion {
		return nil, cmp.Or(err, chunk.ErrUnknown)
	}
	b := &Batch{labels: header.Labels}
	if header.Version == 1 {
		b.upgrade(stored.Rows())
	} else {
		err = b.emails.AppendChunk(stored, "email")
	}
	return b, errors.Join(
		err,
		b.customers.AppendChunk(stored, "customer_id"),
		b.eventIDs.AppendChunk(stored, "event_id"),
		b.orderIDs.AppendChunk(stored, "order_id"),
		chunk.AppendNumbers(&b.micros, stored, "micros"),
		chunk.AppendNumbers(&b.loads, stored, "load"),
		chunk.AppendNumbers(&b.values, stored, "value"),
		chunk.AppendNumbers(&b.refunded, stored, "refunded"),
		chunk.AppendNumbers(&b.codes, stored, "label"),
	)
}

// upgrade fills in what a version 1 chunk lacks.
func (b *Batch) upgrade(rows int) {
	b.emails.Grow(rows, 0)
	for range rows {
		b.emails.Append("")
	}
	for i := range b.labels {
		b.labels[i].Route = ViaUnknown
	}
}
