// Package notation reads and writes what one cell holds: an id, a number, a yes or no, a date or a time, in the ways that
// people and their programs write them. Where a cell reads two ways, the [Style] of its column decides.
package notation

import (
	"fmt"
	"strings"
	"unicode"
)

// Trim drops the spaces around text, and the invisible characters that copying and pasting leaves.
func Trim(text string) string {
	for len(text) > 0 && text[0] <= ' ' {
		text = text[1:]
	}
	for len(text) > 0 && text[len(text)-1] <= ' ' {
		text = text[:len(text)-1]
	}
	if len(text) > 0 && text[0]|text[len(text)-1] >= 0x80 {
		return strings.TrimFunc(text, func(r rune) bool { return r <= ' ' || unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
	}
	return text
}

// Clean trims a cell, and undoes the ways in which exports keep a spreadsheet from computing it.
func Clean(cell string) string {
	switch cell = Trim(cell); {
	case len(cell) > 1 && cell[0] == '\'' && (startsLikeFormula(cell) || isGuardedNumber(cell)):
		return cell[1:]
	case len(cell) > 2 && strings.HasPrefix(cell, `="`) && strings.IndexByte(cell[2:], '"') == len(cell)-3:
		return Trim(cell[2 : len(cell)-1])
	}
	return cell
}

// plainEdge marks the bytes that, at both ends of a cell, show that Clean would leave it alone.
var plainEdge = func() (plain [256]bool) {
	for c := '!'; c <= '~'; c++ {
		plain[c] = c != '\'' && c != '='
	}
	return plain
}()

// IsPlainEdge reports whether a cell that has this byte at both ends is sure to be left alone by [Clean].
func IsPlainEdge(c byte) bool { return plainEdge[c] }

// NeedsGuard reports whether a spreadsheet would take text for a formula, as it does -A1 and -2-3, or reading would
// take its apostrophe for a guard. A sign and digits, as in +15551234567, compute nothing.
func NeedsGuard(text string) bool {
	if !startsLikeFormula(text) {
		return isGuardedNumber(text)
	}
	return text[0] != '+' && text[0] != '-' || strings.Trim(text[1:], "0123456789. ") != ""
}

// startsLikeFormula looks past apostrophes, so that text which has its own is told from text that we guarded.
func startsLikeFormula(text string) bool {
	for i := range len(text) {
		if c := text[i]; c > ' ' && c != '\'' {
			return c == '=' || c == '+' || c == '-' || c == '@'
		}
	}
	return false
}

// isGuardedNumber reports whether text is digits that apostrophes keep from a spreadsheet, as Shopify writes its ids.
func isGuardedNumber(text string) bool {
	return strings.HasPrefix(text, "'") && allDigits(strings.TrimLeft(text, "'"))
}

// IsMissing reports whether a cell where a number, flag or date belongs says that there is none.
func IsMissing(cell string) bool {
	return IsMissingText(cell) || IsAnyOf(cell, "na", "none", "nil", "nat", "n.a.", "missing", "unknown", "-", "--", "–", "—", "?", ".")
}

// IsMissingText is stricter than IsMissing: "NA" may be North America, and "None" a plan.
func IsMissingText(cell string) bool {
	if cell == "" {
		return true
	}
	switch cell[0] {
	case 'n', 'N', '<', '\\', '(':
		return IsAnyOf(cell, "n/a", "null", "nan", "<na>", `\n`, "(null)", "(blank)", "(not set)")
	case '#':
		return IsAnyOf(cell, "#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!")
	}
	return false
}

// IsAnyOf reports whether a cell is one of the words, whatever the case.
func IsAnyOf(cell string, words ...string) bool {
	for _, word := range words {
		if len(word) == len(cell) && strings.EqualFold(word, cell) {
			return true
		}
	}
	return false
}

func isDigit(c byte) bool { return c-'0' <= 9 }

func allDigits(text string) bool {
	for i := range len(text) {
		if !isDigit(text[i]) {
			return false
		}
	}
	return text != ""
}

// Quote shows a user's text in a message, shortened if it is long.
func Quote(text string) string {
	const longest = 60
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "…"
	}
	return fmt.Sprintf("%q", text)
}

// QuoteAll applies [Quote] to each text.
func QuoteAll(texts []string) []string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = Quote(text)
	}
	return quoted
}
