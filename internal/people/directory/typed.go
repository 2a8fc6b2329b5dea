package directory

import (
	"regexp"
	"slices"
	"strings"

	"seglift/table"
	"seglift/table/contactfile"
	"seglift/table/vocabulary"
)

// ReadTyped reads people as someone types or pastes them: one to a line, as `Pat <p@example.com>`, or several on
// a line. Text that is a customer's id is never taken apart. A line of ids alone is parted only if loosely is set,
// since "1,234" must not become two other people where that would do harm.
func (d *Directory) ReadTyped(texts []string, loosely bool) *contactfile.List {
	contacts := contactfile.NewList()
	for _, text := range texts {
		for line := range strings.Lines(text) {
			for _, key := range d.keysInLine(line, loosely) {
				contacts.Add(key, "")
			}
		}
	}
	return contacts
}

// quotedName matches the name before an address, which may have a comma in it: "Lee, Pat" <p@example.com>.
var quotedName = regexp.MustCompile(`"[^"]*"\s*<`)

func isSeparator(r rune) bool { return r == ',' || r == ';' || r == '\t' }

func (d *Directory) keysInLine(line string, loosely bool) []string {
	whole := table.ID(line)
	if d.Find(whole) != None {
		return []string{whole}
	}
	if !loosely && !strings.Contains(line, "@") {
		return []string{whole}
	}
	var keys []string
	for piece := range strings.FieldsFuncSeq(quotedName.ReplaceAllString(line, "<"), isSeparator) {
		piece = table.ID(strings.Trim(strings.TrimSpace(piece), `"`))
		words := strings.Fields(piece)
		isUnknown := func(word string) bool { return len(d.AppendNamed(nil, table.ID(word))) == 0 }
		switch addresses := vocabulary.AddressesIn(piece); {
		case addresses != nil:
			keys = append(keys, addresses...)
		case loosely && isUnknown(piece) && !slices.ContainsFunc(words, isUnknown):
			keys = append(keys, words...)
		default:
			keys = append(keys, piece)
		}
	}
	return keys
}

// foldedIDs finds ids whatever their letter case. It has only those with a capital in them.
type foldedIDs struct {
	index  *table.Index
	firsts []int32
	alike  map[int][]int32 // by the first id with a lower-case form, the other nodes that have it
}

func foldIDs(keys *table.Strings) *foldedIDs {
	f, lowered := &foldedIDs{alike: map[int][]int32{}}, new(table.Strings)
	for n := range keys.Len() {
		if lower := strings.ToLower(keys.At(n)); lower != keys.At(n) {
			lowered.Append(lower)
			f.firsts = append(f.firsts, int32(n))
		}
	}
	f.index = table.NewIndex(lowered)
	for _, repeat := range f.index.Repeats() {
		f.alike[repeat.First] = append(f.alike[repeat.First], f.firsts[repeat.Row])
	}
	return f
}

// AppendNamed appends the nodes that a refusal of a key binds: its own or, failing those, any in another letter case.
func (d *Directory) AppendNamed(nodes []int32, key string) []int32 {
	if first := d.Find(key); first != None || key == "" || strings.Contains(key, "@") {
		return slices.AppendSeq(nodes, d.Namesakes(first))
	}
	lower, folded := strings.ToLower(key), d.folded()
	nodes = slices.AppendSeq(nodes, d.Namesakes(d.Find(lower)))
	if first, found := folded.index.Find(lower); found {
		nodes = append(append(nodes, folded.firsts[first]), folded.alike[first]...)
	}
	return nodes
}
