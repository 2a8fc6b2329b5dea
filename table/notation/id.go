package notation

import (
	"encoding/binary"
	"regexp"
	"strconv"
	"strings"
)

// ID is the one rule for customer ids. They are text, trimmed. E-mail addresses are lower-cased,
// a spreadsheet's 123.0 becomes 123, and the apostrophe that guards -abc in a download is dropped.
// Other ids keep their case and leading zeros.
func ID(text string) string {
	text = Trim(text)
	if len(text) > 1 && text[0] == '\'' && text[1] != '\'' {
		text = Clean(text)
	}
	return trimmedID(text)
}

func trimmedID(id string) string {
	if strings.IndexByte(id, '@') > 0 {
		return strings.ToLower(id)
	}
	end := len(id)
	for end > 0 && id[end-1] == '0' {
		end--
	}
	if end < len(id) && end > 1 && id[end-1] == '.' && allDigits(strings.TrimPrefix(id[:end-1], "-")) {
		return id[:end-1]
	}
	return id
}

// The ways in which a spreadsheet shows an id that it takes for a number.
var (
	groupedID    = regexp.MustCompile(`^[1-9]\d{0,2}(,\d{3})+$`)
	scientificID = regexp.MustCompile(`^([1-9])(?:[.,](\d+))?[eE]\+(\d\d?)$`)
)

// IDInCell applies the id rule to a cell, first undoing what other programs do to ids on their way
// into a file. It reports false for an id whose digits a spreadsheet has rounded away.
func IDInCell(cell string) (id string, intact bool) {
	n := len(cell)
	switch cell {
	case "NA", "N/A", "n/a", "#N/A", "NULL", "null", "NaN", "nan", "None", "<NA>", `\N`, "(null)", "(blank)", "(not set)":
		return "", true
	}
	if n > 2 && cell[n-2:] == ",0" && allDigits(cell[:n-2]) {
		return cell[:n-2], true
	}
	if n > 4 && cell[n-4] == ',' && groupedID.MatchString(cell) {
		return strings.ReplaceAll(cell, ",", ""), true
	}
	if n > 3 && (cell[n-3] == '+' || cell[n-2] == '+') {
		if parts := scientificID.FindStringSubmatch(cell); parts != nil {
			// R writes 100000 as 1e+05, exactly. Spreadsheets turn to this form at twelve digits, and round.
			exponent, _ := strconv.Atoi(parts[3])
			digits := parts[1] + parts[2]
			if zeros := exponent + 1 - len(digits); zeros > 0 {
				return digits + strings.Repeat("0", zeros), exponent < 11
			}
			return trimmedID(strings.TrimSuffix(digits[:exponent+1]+"."+digits[exponent+1:], ".")), exponent < 15
		}
	}
	return trimmedID(cell), true
}

// IsPlainID reports whether a cell is sure to be its own id: it has eight bytes or more, and
// none that a rule above looks for. It tests a word at a time, the last overlapping the one before.
func IsPlainID(cell []byte) bool {
	if len(cell) < 8 {
		return false
	}
	// A byte below '0' borrows from the top bit, as '@' and '=' do once they are turned to zeros.
	special := func(word uint64) uint64 {
		return word | (word - eachByte*'0') | (word ^ eachByte*'@' - eachByte) | (word ^ eachByte*'=' - eachByte)
	}
	found := special(binary.LittleEndian.Uint64(cell[len(cell)-8:]))
	for ; len(cell) > 8; cell = cell[8:] {
		found |= special(binary.LittleEndian.Uint64(cell))
	}
	return found&(eachByte*0x80) == 0
}

// eachByte repeats a byte through a word when multiplied by it.
const eachByte = 0x0101010101010101
