package people

import (
	"context"
	"strconv"

	"seglift/storage"
	"seglift/table"
)

// Keys gives each person one text to hash, whichever id or address they are asked for by: their id in the oldest file that has them.
// It goes by the files alone, so that an identify call moves nobody. It is safe for concurrent use.
type Keys struct{ d *directory }

// OfFiles returns the part of a version that [Keys] depend on. It stays as it is when someone says no or is identified.
func (v Version) OfFiles() Version { return Version{basis: v.basis} }

// Keys returns the present keys, which cover at least the given files.
func (s *Service) Keys(ctx context.Context, fileIDs ...string) (Keys, error) {
	if _, _, err := s.directory(ctx, fileIDs...); err != nil {
		return Keys{}, err
	}
	s.directories.mu.Lock()
	defer s.directories.mu.Unlock()
	if !s.directories.ofFiles.hasFiles(fileIDs) {
		return Keys{}, storage.ErrBlobGone
	}
	return Keys{s.directories.ofFiles}, nil
}

// Of returns the key of the person with an id or an address. Someone who is in no file goes by that.
func (k Keys) Of(id string) string {
	if n := k.d.find(id); n != none {
		return k.d.key(k.d.personOf[n])
	}
	return id
}

// OfRows returns the key of each row of some files, one file after another. An erased customer's is blank.
func (k Keys) OfRows(fileIDs ...string) *table.Strings {
	keys := new(table.Strings)
	for _, p := range k.d.span(fileIDs).all() {
		switch n := p.file.nodes[p.row]; {
		case n != none:
			keys.Append(k.d.key(k.d.personOf[n]))
		case p.file.numbered: // a row number names someone only within its file
			keys.Append(p.file.ID + ":" + strconv.Itoa(p.row+1))
		default:
			keys.Append("")
		}
	}
	return keys
}
