package people

import (
	"regexp"
	"slices"
	"strings"

	"seglift/table"
	"seglift/table/contactfile"
	"seglift/table/vocabulary"
)

// readTyped reads people as someone types or pastes them: one to a line, as `Pat <p@example.com>`, or several on
// a line. Text that is a customer's id is never taken apart. A line of ids alone is parted only if loosely is set,
// since "1,234" must not become two other people where that would do harm.
func (d *directory) readTyped(texts []string, loosely bool) *contactfile.List {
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

func (d *directory) keysInLine(line string, loosely bool) []string {
	whole := table.ID(line)
	if d.find(whole) != none {
		return []string{whole}
	}
	if !loosely && !strings.Contains(line, "@") {
		return []string{whole}
	}
	var keys []string
	for piece := range strings.FieldsFuncSeq(quotedName.ReplaceAllString(line, "<"), isSeparator) {
		piece = table.ID(strings.Trim(strings.TrimSpace(piece), `"`))
		words := strings.Fields(piece)
		isUnknown := func(word string) bool { return len(d.appendNamed(nil, table.ID(word))) == 0 }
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
