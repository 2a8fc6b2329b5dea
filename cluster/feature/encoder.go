package feature

import (
	"errors"
	"slices"

	"seglift/cluster/space"
	"seglift/table"
)

// Encoder is a fitted transform from a table's columns to a matrix.
type Encoder struct {
	Layout         Layout    `json:"layout"`
	CategoryWeight float64   `json:"category_weight"`
	Features       []Feature `json:"features"`
}

// Feature is the transform of one column.
type Feature struct {
	Column string     `json:"column"`
	Role   Role       `json:"role"`
	Kind   table.Kind `json:"kind"` // what the column is read as
	Weight float64    `json:"weight"`

	// WholeDays counts a date in calendar days, so that no hour of the day parts one day's customers.
	// Version 1 of the model counted fractions of days, and its features lack this.
	WholeDays bool `json:"whole_days,omitempty"`

	// Levels are a category's, with "" for blank, or an ordered category's from the lowest.
	Levels []string `json:"levels,omitempty"`
	// Rare holds hashes of the levels that share one more level, "other". They tell
	// a rare level from an unseen one without keeping text that few customers have.
	Rare []uint32 `json:"rare,omitempty"`

	// Any other feature is a number x, or Fill if missing. It becomes log(1+x) if Log,
	// and then (x - Centre) / Scale; or, for k-modes, the number of Bands that it exceeds.
	Fill   float64   `json:"fill,omitempty"`
	Log    bool      `json:"log,omitempty"`
	Centre float64   `json:"centre,omitempty"`
	Scale  float64   `json:"scale,omitempty"`
	Bands  []float64 `json:"bands,omitempty"`
}

// LevelCount returns the number of a category's levels, "other" included.
func (f *Feature) LevelCount() int {
	return len(f.Levels) + min(len(f.Rare), 1)
}

// LevelName returns a level of a category as people read it.
func (f *Feature) LevelName(level int) string {
	switch {
	case level == len(f.Levels):
		return "(other)"
	case f.Levels[level] == "":
		return "(blank)"
	}
	return f.Levels[level]
}

// Categorical reports whether the feature's values are merely alike or different.
func (f *Feature) Categorical() bool { return f.Role == Category || f.Role == Flag }

// Span is where a feature lies among the matrix's columns, and what its values are multiplied by.
type Span struct {
	First, Width int
	Categorical  bool // the values name levels and measure nothing

	matched bool // one column of level codes, compared for equality
	factor  float64
}

// matches reports whether the layout compares this feature for equality.
func (l Layout) matches(f *Feature) bool {
	return l == Modes || l == Mixed && f.Categorical() || l == Gower && f.Role == Category
}

// weight is the feature's own weight times that of the categorical block, if it is in it.
func (e *Encoder) weight(f *Feature) float64 {
	switch {
	case e.Layout == Modes || e.Layout == Mixed && f.Categorical():
		return f.Weight * f.Weight * e.CategoryWeight // a mismatch is added to squared differences
	case f.Role == Category:
		return f.Weight * e.CategoryWeight
	}
	return f.Weight
}

// WeighsCategories reports whether the categorical weight sets some features against others.
func (e *Encoder) WeighsCategories() bool {
	inBlock := func(f Feature) bool { return f.Role == Category || e.Layout.matches(&f) }
	return slices.ContainsFunc(e.Features, inBlock) && slices.ContainsFunc(e.Features, func(f Feature) bool { return !inBlock(f) })
}

// Space lays the features out: those that are numbers first, then those that are matched.
func (e *Encoder) Space() (space.Space, []Span) {
	s := space.Space{Distance: space.Euclidean}
	total := 1.0
	if e.Layout == Gower {
		s.Distance, total = space.Gower, 0
		for i := range e.Features {
			total += e.weight(&e.Features[i])
		}
	}
	spans := make([]Span, len(e.Features))
	for i := range e.Features {
		f, span := &e.Features[i], &spans[i]
		*span = Span{First: s.Numbers, Width: 1, matched: e.Layout.matches(f), factor: e.weight(f) / total}
		span.Categorical = span.matched || f.Role == Category
		if !span.matched {
			if f.Role == Category {
				span.Width = f.LevelCount()
			}
			s.Numbers += span.Width
		}
	}
	for i := range spans {
		if spans[i].matched {
			spans[i].First = s.Columns()
			s.Mismatch = append(s.Mismatch, float32(spans[i].factor))
		}
	}
	return s, spans
}

// Validate refuses an encoder that [Fit] could not have made, such as one from a damaged file.
func (e *Encoder) Validate() error {
	if !slices.Contains([]Layout{OneHot, Mixed, Modes, Gower}, e.Layout) || e.CategoryWeight < 0 {
		return errors.New("its features have no known layout")
	}
	for i := range e.Features {
		f := &e.Features[i]
		leveled := f.Role == Category || f.Role == Ordered
		known := slices.Contains(Roles, f.Role) && f.Role.isFeature() && kindWords[f.Kind] != ""
		if !known || e.weight(f) <= 0 || leveled != (len(f.Levels) > 0) || f.Role != Category && f.Scale <= 0 ||
			!leveled && f.Kind == table.Text {
			return errors.New("its feature " + f.Column + " is incomplete")
		}
	}
	if s, _ := e.Space(); s.Columns() > MaxWidth {
		return errors.New("it has too many features")
	}
	return nil
}
