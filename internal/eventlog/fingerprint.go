package eventlog

import (
	"context"
	"encoding/binary"
	"math"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"seglift/analysis/event"
	"seglift/base/parallel"
)

// A fingerprint stands for all the rows that one file has of one order: its lines and its refunds, or a row and its identical twins.
// [event.Settle] sums and numbers such rows within their file, so two files share all of them or none.
// Fingerprints are stored. If the hash changes, files merely stop sharing rows with those from before.
type fingerprint uint64

// noFingerprint is that of a row that was removed.
const noFingerprint fingerprint = 0

const fingerprintBytes = 8

func encodeFingerprints(prints []fingerprint) []byte {
	data := make([]byte, 0, fingerprintBytes*len(prints))
	for _, fp := range prints {
		data = binary.LittleEndian.AppendUint64(data, uint64(fp))
	}
	return data
}

func decodeFingerprints(data []byte) []fingerprint {
	prints := make([]fingerprint, len(data)/fingerprintBytes)
	for row := range prints {
		prints[row] = fingerprint(binary.LittleEndian.Uint64(data[fingerprintBytes*row:]))
	}
	return prints
}

// rowHashes are those of a chunk's rows, each taken alone.
type rowHashes struct {
	// orders are equal for the rows that share a fingerprint, and rows for those that are the same throughout.
	orders, rows []uint64
}

func hashRows(batch *event.Batch) rowHashes {
	h := rowHashes{orders: make([]uint64, batch.Len()), rows: make([]uint64, batch.Len())}
	var text []byte
	for i := range batch.Len() {
		e := batch.At(i)
		text = appendOrder(text[:0], &e)
		h.orders[i] = xxhash.Sum64(text)
		text = appendRest(text, &e)
		h.rows[i] = xxhash.Sum64(text)
	}
	return h
}

// appendOrder writes what an event is known by within its file.
func appendOrder(text []byte, e *event.Event) []byte {
	text = appendTexts(text, e.Customer)
	switch {
	case e.OrderID != "":
		return appendTexts(text, e.OrderID)
	case e.EventID != "":
		return appendTexts(text, e.EventID)
	default:
		return binary.LittleEndian.AppendUint64(appendTexts(text, ""), uint64(e.Time.Micros))
	}
}

// appendRest writes all else that an event says, apart from what describes its file.
func appendRest(text []byte, e *event.Event) []byte {
	text = appendTexts(text, e.Email, e.Name, e.EventID, e.OrderID, e.Campaign, e.Experiment, e.Currency)
	text = binary.LittleEndian.AppendUint64(text, uint64(e.Time.Micros))
	text = binary.LittleEndian.AppendUint64(text, math.Float64bits(e.Value))
	text = binary.LittleEndian.AppendUint64(text, math.Float64bits(e.Refunded))
	text = append(text, byte(e.Time.Kind), byte(e.Route), byte(e.RefundBasis))
	for _, flag := range [...]bool{e.Total, e.Cancelled, e.Unpaid, e.Unpriced} {
		text = strconv.AppendBool(text, flag)
	}
	return text
}

func appendTexts(text []byte, values ...string) []byte {
	for _, value := range values {
		text = append(binary.AppendUvarint(text, uint64(len(value))), value...)
	}
	return text
}

// fingerprintsOf returns those of a whole file's rows, by chunk. Each is the sum of the hashes of an order's rows,
// in whichever chunks they lie. The orders are taken a share at a time, so that the table of sums stays small.
func fingerprintsOf(ctx context.Context, chunks []rowHashes) ([][]fingerprint, error) {
	const passes = 16
	prints, rows := make([][]fingerprint, len(chunks)), 0
	for c, chunk := range chunks {
		prints[c] = make([]fingerprint, len(chunk.rows))
		rows += len(chunk.rows)
	}
	return prints, parallel.Each(ctx, passes, func(pass int) error {
		sums := make(map[uint64]uint64, rows/passes)
		for _, chunk := range chunks {
			for row, order := range chunk.orders {
				if order%passes == uint64(pass) {
					sums[order] += chunk.rows[row]
				}
			}
		}
		for c, chunk := range chunks {
			for row, order := range chunk.orders {
				if order%passes == uint64(pass) {
					prints[c][row] = max(fingerprint(sums[order]), noFingerprint+1)
				}
			}
		}
		return nil
	})
}
