package web

import (
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"seglift/base/human"
)

// Sentence makes a message of the layers below, which is worded to follow a file's or a field's name, stand alone.
func Sentence(message string) string {
	first, _, _ := strings.Cut(message, " ")
	switch {
	case first == "is":
		message = "This " + message
	case !strings.ContainsAny(first, "._"): // a file or a column keeps its spelling
		message = capitalized(message)
	}
	if message != "" && !strings.ContainsAny(message[len(message)-1:], ".?!") {
		message += "."
	}
	return message
}

func capitalized(text string) string {
	if text == "" {
		return ""
	}
	initial, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(initial)) + text[size:]
}

var listIndex = regexp.MustCompile(`s?\[(\d+)\]`)

// fieldName words a problem's field: "segments[1].expected_lift" is "Segment 2, expected lift".
func fieldName(path string) string {
	path = listIndex.ReplaceAllStringFunc(path, func(match string) string {
		index, _ := strconv.Atoi(strings.Trim(match, "s[]"))
		return " " + strconv.Itoa(index+1)
	})
	return capitalized(strings.NewReplacer(".", ", ", "_", " ").Replace(path))
}

// AsOf words an as-of time. One that stands for a whole day is that day in every reader's zone.
func AsOf(t time.Time) string {
	if isWholeDay(t) {
		return t.UTC().Format("2 Jan 2006")
	}
	return human.Time(t)
}

func isWholeDay(t time.Time) bool {
	clock := t.UTC().Format(time.TimeOnly)
	return clock == "00:00:00" || clock == "23:59:59"
}
