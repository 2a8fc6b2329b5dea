package web

import (
	"encoding/json"
	"html/template"
	"time"

	"seglift/base/human"
)

var functions = template.FuncMap{
	"asset":        assetURL,
	"sharedStyles": func() []string { return sharedStyles },
	"chartScripts": func() []string { return chartScripts },
	"inlined":      inline,
	"icons":        icons,

	"count":      human.Count[int],
	"quantity":   human.Quantity[int],
	"number":     human.Number,
	"percent":    human.Percent,
	"share":      human.Share,
	"money":      human.Money,
	"time":       human.Time,
	"asOf":       AsOf,
	"isWholeDay": isWholeDay,
	"list":       human.List,
	"rfc3339":    func(t time.Time) string { return t.Format(time.RFC3339) },
	"json":       jsonText,
	"sentence":   Sentence,
	"fieldName":  fieldName,

	"badge":      func(tone Tone, text string) Status { return Status{Tone: tone, Text: text} },
	"choices":    Choices,
	"nameDialog": func(action, name string) NameDialog { return NameDialog{action, name} },
	"snippet":    func(label, text string) Snippet { return Snippet{label, text} },

	// These end a pipeline that begins with Form.Field.
	"hint":         func(text string, f Field) Field { f.Hint = text; return f },
	"type":         func(name string, f Field) Field { f.Type = name; return f },
	"prefix":       func(text string, f Field) Field { f.Prefix = text; return f },
	"suffix":       func(text string, f Field) Field { f.Suffix = text; return f },
	"placeholder":  func(text string, f Field) Field { f.Placeholder = text; return f },
	"autocomplete": func(token string, f Field) Field { f.Autocomplete = token; return f },
	"options":      func(options []Option, f Field) Field { f.Options = options; return f },
	"required":     func(f Field) Field { f.Required = true; return f },
	"unlabelled":   func(f Field) Field { f.HideLabel = true; return f },
}

// jsonText returns plain text, which the template then escapes for the attribute that holds it.
func jsonText(value any) (string, error) {
	text, err := json.Marshal(value)
	return string(text), err
}
