package syntax

import (
	"fmt"
	"strings"
)

// Nearest returns the name that was probably meant, or "" if none is close.
func Nearest(typed string, names []string) string {
	typed = fmt.Sprintf("%.60s", strings.ToLower(typed))
	best, fewest := "", 1+min(max(len(typed)/3, 1), 3)
	for _, name := range names {
		if edits := editDistance(typed, strings.ToLower(name)); edits < fewest {
			best, fewest = name, edits
		}
	}
	if best != "" || len(typed) < 4 {
		return best
	}
	for _, name := range names {
		if strings.Contains(name, typed) || strings.Contains(typed, name) {
			return name
		}
	}
	return ""
}

// editDistance is Levenshtein's, over bytes.
func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			replace := diagonal
			if a[i] != b[j] {
				replace++
			}
			diagonal = row[j+1]
			row[j+1] = min(replace, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
