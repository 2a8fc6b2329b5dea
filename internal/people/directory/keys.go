package directory

import (
	"cmp"
	"strconv"

	"seglift/table"
)

// Keys gives each person one text to hash, whichever id or address they are asked for by: their id in the oldest file that has them.
// It goes by the files alone, so that an identify call moves nobody. It is safe for concurrent use.
type Keys struct{ d *Directory }

// Keys returns the keys that the directory's files give.
func (d *Directory) Keys() Keys { return Keys{d.ofFiles()} }

func (d *Directory) ofFiles() *Directory { return cmp.Or(d.unlinked, d) }

// Of returns the key of the person with an id or an address. Someone who is in no file goes by that.
func (k Keys) Of(id string) string {
	if n := k.d.Find(id); n != None {
		return k.d.Key(k.d.PersonOf[n])
	}
	return id
}

// OfRows returns the key of each row of some files, one file after another. An erased customer's is blank.
func (k Keys) OfRows(fileIDs ...string) *table.Strings {
	keys, rows := new(table.Strings), k.d.Span(fileIDs)
	keys.Grow(rows.Len(), rows.Len()*k.d.keys.TextBytes()/max(k.d.Len(), 1))
	for _, p := range rows.All() {
		switch n := p.File.Nodes[p.Row]; {
		case n != None:
			keys.Append(k.d.Key(k.d.PersonOf[n]))
		case p.File.numbered: // a row number names someone only within its file
			keys.Append(p.File.ID + ":" + strconv.Itoa(p.Row+1))
		default:
			keys.Append("")
		}
	}
	return keys
}

// Aliases is [Directory.Aliases] by the files alone.
func (k Keys) Aliases(fileIDs ...string) Aliases { return k.d.Aliases(fileIDs...) }
