package feature

import (
	"regexp"
	"strings"
)

// LevelSeparator stands between the levels of a typed order. It is spaced, and is no comma, so that levels such as "<1,000" survive.
const LevelSeparator = " < "

// unspacedSeparator follows a level, unlike the sign that begins one.
var unspacedSeparator = regexp.MustCompile(`([^<\s])\s*<`)

// SplitLevels reads an order as people type it, with the spaces or without: Basic < Plus < Pro, or Basic<Plus<Pro.
func SplitLevels(typed string) []string {
	if !strings.Contains(typed, LevelSeparator) {
		typed = unspacedSeparator.ReplaceAllString(typed, "$1"+LevelSeparator)
	}
	levels := strings.Split(typed, LevelSeparator)
	for i, level := range levels {
		levels[i] = strings.TrimSpace(level)
	}
	return levels
}
