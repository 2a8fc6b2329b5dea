package problem

import (
	"errors"
	"slices"
	"strings"
)

// Setting names an input as a plan or a request to the API spells it, such as "date_order".
// Pass one as an argument of a message's format, where it reads as "date order".
type Setting string

// String returns the setting's name in words.
func (s Setting) String() string { return strings.ReplaceAll(string(s), "_", " ") }

// Among returns the setting's name among the inputs that a command or a form has, or "". Some say "id" for "id_column".
func (s Setting) Among(has func(name string) bool) string {
	for _, name := range []string{string(s), strings.TrimSuffix(string(s), "_column")} {
		if has(name) {
			return name
		}
	}
	return ""
}

// Called returns the setting under other words, for one whose name would read badly in a sentence.
func (s Setting) Called(words string) Mention { return Mention{Setting: s, Words: words} }

// Mention is a setting, and the words by which a message refers to it.
type Mention struct {
	Setting Setting
	Words   string
}

// String returns the words.
func (m Mention) String() string { return m.Words }

// mentionsIn finds the settings among a message's arguments, also inside the refusals that it quotes.
func mentionsIn(args []any) (mentions []Mention) {
	for _, arg := range args {
		switch arg := arg.(type) {
		case Setting:
			mentions = append(mentions, arg.Called(arg.String()))
		case Mention:
			mentions = append(mentions, arg)
		case error:
			mentions = append(mentions, MentionsOf(arg)...)
		}
	}
	return mentions
}

// MentionsOf returns the settings that the refusals in err advise.
func MentionsOf(err error) (mentions []Mention) {
	for _, refusal := range All(err) {
		mentions = append(mentions, refusal.Mentions...)
	}
	return mentions
}

// Annotate puts a front end's own name for each setting behind its words, as in "choose the date order (--date-order)".
// A setting that name calls "" is left as it is.
func Annotate(message string, mentions []Mention, name func(Setting) string) string {
	// The search runs from the end, because a remedy follows its cause, and the cause may use the same words.
	annotated := ""
	for _, v := range slices.Backward(mentions) {
		start, own := strings.LastIndex(message, v.Words), name(v.Setting)
		if start < 0 || own == "" {
			continue
		}
		end := start + len(v.Words)
		annotated = v.Words + " (" + own + ")" + message[end:] + annotated
		message = message[:start]
	}
	return message + annotated
}

// Code tells one refusal from others of its kind, whatever its wording. Test for one with [errors.Is].
type Code string

// Error makes a code a target for [errors.Is].
func (c Code) Error() string { return string(c) }

// Mark gives the first refusal in err this code, and returns err.
func (c Code) Mark(err error) error {
	if refusal, ok := errors.AsType[*Error](err); ok {
		refusal.Code = c
	}
	return err
}

// Is reports whether the refusal has the code that target is.
func (e *Error) Is(target error) bool { return e.Code != "" && target == e.Code }
