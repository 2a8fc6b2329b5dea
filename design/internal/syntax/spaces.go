package syntax

import (
	"regexp"
	"strings"
	"unicode"
)

// structuralSpace matches the spaces that lay a plan out: at the ends of a line, and around YAML's and JSON's marks.
// Quoted text is matched only to be passed over.
var structuralSpace = regexp.MustCompile(`(?m)"(\\.|[^"\\\n])*"|^[\p{Zs}-]+|\p{Zs}*[:,#{}\[\]]\p{Zs}*|\p{Zs}+\r?$`)

// withPlainSpaces undoes what web pages and word processors do to a pasted plan. YAML takes a non-breaking space for a letter.
func withPlainSpaces(plan string) string {
	return structuralSpace.ReplaceAllStringFunc(plan, func(match string) string {
		if strings.HasPrefix(match, `"`) {
			return match
		}
		return strings.Map(func(r rune) rune {
			if unicode.Is(unicode.Zs, r) {
				return ' '
			}
			return r
		}, match)
	})
}
