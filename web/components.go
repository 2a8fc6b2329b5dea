package web

// A Tone is how a status feels. Each has its own colour and its own icon, so that colour is never the only signal.
type Tone string

const (
	Neutral Tone = "neutral"
	Info    Tone = "info"
	Good    Tone = "good"
	Warn    Tone = "warn"
	Bad     Tone = "bad"
)

// Status is what the "badge" and "notice" partials show.
type Status struct {
	Tone Tone
	Text string
	// Symbol names an icon to show in place of the tone's own.
	Symbol string
}

var toneIcons = map[Tone]string{Neutral: "circle-dashed", Info: "info", Good: "circle-check", Warn: "triangle-alert", Bad: "circle-x"}

// Icon names the status's icon.
func (s Status) Icon() string {
	if s.Symbol != "" {
		return s.Symbol
	}
	return toneIcons[s.Tone]
}

// Snippet is text to copy, shown by the "snippet" partial.
type Snippet struct {
	Label, Text string
}

// NameDialog asks for a new name, and posts it to Action.
type NameDialog struct{ Action, Name string }
