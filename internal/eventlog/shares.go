package eventlog

import (
	"encoding/binary"
	"iter"
	"slices"

	"seglift/storage"
)

// chunkName names a chunk of a file, by the file's [event.Event.Load].
type chunkName struct {
	load int64
	seq  int
}

// appendShare adds some rows of an earlier file's chunk to a [storage.EventLoad]'s shares: its name, and the set after its length.
func appendShare(shares []byte, chunk chunkName, rows rowSet) []byte {
	for _, number := range []uint64{uint64(chunk.load), uint64(chunk.seq), uint64(len(rows))} {
		shares = binary.AppendUvarint(shares, number)
	}
	return append(shares, rows...)
}

// sharesOf yields what [appendShare] added to a load.
func sharesOf(load *storage.EventLoad) iter.Seq2[chunkName, rowSet] {
	return func(yield func(chunkName, rowSet) bool) {
		rest := load.Shares
		next := func() uint64 {
			number, size := binary.Uvarint(rest)
			rest = rest[size:]
			return number
		}
		for len(rest) > 0 {
			chunk := chunkName{int64(next()), int(next())}
			size := next()
			if !yield(chunk, rest[:size]) {
				return
			}
			rest = rest[size:]
		}
	}
}

// holding is the rows that one file has of a chunk.
type holding struct {
	file *storage.EventLoad
	rows rowSet
}

// sharing says, for each chunk, which later files have rows of it.
type sharing map[chunkName][]holding

// sharingAmong returns the sharing of the loads, to which it points.
func sharingAmong(loads []storage.EventLoad) sharing {
	s := sharing{}
	for i := range loads {
		for chunk, rows := range sharesOf(&loads[i]) {
			s[chunk] = append(s[chunk], holding{&loads[i], rows})
		}
	}
	return s
}

// sharers returns what later files have of a load's chunk.
func (s sharing) sharers(load *storage.EventLoad, seq int) []holding {
	if load.Upload == nil {
		return nil
	}
	return s[chunkName{load.Upload.Load, seq}]
}

// holders is [sharing.sharers], and the load itself unless it was taken back. The chunk has so many rows.
func (s sharing) holders(load *storage.EventLoad, seq, rows int) []holding {
	holders := slices.Clone(s.sharers(load, seq))
	if !load.TakenBack {
		holders = append(holders, holding{load, allRows(rows)})
	}
	return holders
}
