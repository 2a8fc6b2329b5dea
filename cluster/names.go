package cluster

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"seglift/cluster/quality"
)

var givenName = regexp.MustCompile(`(?i)^s\d+$`)

// inheritNames carries the names that a user chose from one cut of a tree to another, given the same customers' labels in
// both. A segment that is whole keeps its name, the pieces of one are numbered, and several that join share theirs.
func (m *Model) inheritNames(earlier *Model, before, after []int32) {
	const roomForNumber = MaxNameLength - len(" 1000")
	cameFrom, wentTo := quality.Plurality(after, before), quality.Plurality(before, after)
	names, heirs := make([]string, len(m.Groups)), map[string]int{}
	for label := range m.Groups {
		var chosen []string
		for old, group := range earlier.Groups {
			source, hasSource := cameFrom[int32(label)]
			heir, hasHeir := wentTo[int32(old)]
			related := hasSource && int(source) == old || hasHeir && int(heir) == label
			if related && !givenName.MatchString(group.Name) {
				chosen = append(chosen, group.Name)
			}
		}
		names[label] = strings.Join(chosen, " + ")
		if len(chosen) > 1 && utf8.RuneCountInString(names[label]) > MaxNameLength {
			names[label] = chosen[0]
		}
		heirs[names[label]]++
	}
	for label, name := range names {
		if name == "" {
			continue
		}
		unique := name
		for n := 1; heirs[name] > 1 && (slices.Contains(names, unique) || m.find(unique) >= 0); n++ {
			unique = fmt.Sprintf("%.*s %d", roomForNumber, name, n)
		}
		m.Groups[label].Name = unique
	}
}
