package people

import (
	"context"
	"math"
	"slices"

	"seglift/internal/people/directory"
	"seglift/table"
)

// Bars reports whether the person with an id or an address must not be contacted, whether or not any file has them.
func (g *Group) Bars(key string) bool {
	r := g.register
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.barsKey(key)
}

func (r *register) barsKey(key string) bool {
	return r.standings[r.stranger(key, false)].refuses() || slices.ContainsFunc(r.AppendNamed(nil, key), r.bars)
}

// Barred marks the rows of a file that is not stored whose customers must not be contacted, by its own word or by the record.
func (s *Service) Barred(ctx context.Context, rows directory.Rows) ([]bool, error) {
	r, err := s.register(ctx)
	if err != nil {
		return nil, err
	}
	r.mu.RLock()
	defer r.mu.RUnlock()
	barsCell := func(keys *table.Strings, row int) bool {
		return keys != nil && keys.At(row) != "" && r.barsKey(keys.At(row))
	}
	marks := make([]bool, rows.Len)
	for row := range marks {
		marks[row] = rows.Consent != nil && rows.Consent[row].Forbids() || barsCell(rows.IDs, row) || barsCell(rows.Addresses, row)
	}
	return marks, nil
}

// RefusedBefore reports whether the person with an id or an address refuses, and is known to have done so before a time,
// in microseconds. Someone who was erased always has.
func (g *Group) RefusedBefore(key string, micros int64) bool {
	r := g.register
	r.mu.RLock()
	defer r.mu.RUnlock()
	since := r.refusingSince(r.stranger(key, false))
	for n := range r.Namesakes(r.Find(key)) {
		since = min(since, r.refusingSince(r.standingOf[r.PersonOf[n]]))
	}
	return since < micros
}

func (r *register) refusingSince(place int32) int64 {
	switch s := &r.standings[place]; {
	case !s.refuses():
		return math.MaxInt64
	case s.cause.inFile: // an as-of date may be earlier than the export that it stands for
		return max(s.cause.at, r.Files[s.cause.source].Stored.UnixMicro())
	case r.batches[s.cause.source].origin == FromErasure:
		return math.MinInt64
	default:
		return s.cause.at
	}
}
