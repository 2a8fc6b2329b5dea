package table

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/table/notation"
)

// Fold gives the form in which levels and names compare: lower case, with single spaces and plain punctuation.
func Fold(text string) string {
	return strings.Join(strings.Fields(plainPunctuation.Replace(strings.ToLower(norm.NFKC.String(text)))), " ")
}

var plainPunctuation = strings.NewReplacer("’", "'", "‘", "'", "“", `"`, "”", `"`, "–", "-", "—", "-")

// Key gives the form in which headers compare: "Customer ID#" and "customer_id" have one key.
func Key(header string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, Fold(header))
}

// Match returns the position among headers of the first of names that is there, or -1.
// A closer spelling wins, so that "Discount %" and "Discount $" can be told apart.
func Match(headers []string, names ...string) int {
	keys := make([]string, len(headers))
	for i, header := range headers {
		keys[i] = Key(header)
	}
	for _, name := range names {
		if i := slices.Index(headers, name); i >= 0 {
			return i
		}
		if key := Key(name); key != "" && slices.Contains(keys, key) {
			if i := slices.IndexFunc(headers, func(header string) bool { return Fold(header) == Fold(name) }); i >= 0 {
				return i
			}
			return slices.Index(keys, key)
		}
	}
	return -1
}

// IsOneOf reports whether a header is one of names, whatever the case and punctuation.
func IsOneOf(header string, names []string) bool { return Match([]string{header}, names...) >= 0 }

// NoSuchColumn is the refusal of a column that a file lacks. It lists those there are.
// The setting is the one that names the column, or "".
func NoSuchColumn(file, name string, headers []string, setting problem.Setting) error {
	const shown = 30
	listed := notation.QuoteAll(headers[:min(len(headers), shown)])
	if len(headers) > shown {
		listed = append(listed, fmt.Sprintf("%d more", len(headers)-shown))
	}
	lacks := fmt.Sprintf("%s has no column %s, only %s", file, notation.Quote(name), human.List(listed, "and"))
	return problem.Invalid.Errorf("%s; rename a column or %s", lacks, setting.Called("choose one of these"))
}
