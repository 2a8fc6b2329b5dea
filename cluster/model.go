package cluster

import (
	"encoding/json"
	"io"
	"slices"
	"time"

	"seglift/base/problem"
	"seglift/cluster/feature"
	"seglift/cluster/policy"
	"seglift/cluster/space"
)

// Model scores customers into a segmentation's segments. Any number of goroutines may score with it.
type Model struct {
	modelFile
	fitted space.Model // nil for segments that were brought in a column, or learnt
}

const (
	modelFormat  = "seglift-model"
	modelVersion = 2 // brought learnt segments, and dates in whole days
)

// modelFile is the saved form. Every later version must open what this one wrote: see testdata/models.
type modelFile struct {
	Format  string `json:"format"`
	Version int    `json:"version"`

	Config   Config           `json:"config"` // with the method and k that were settled on
	AsOf     time.Time        `json:"as_of,omitzero"`
	Encoder  *feature.Encoder `json:"encoder"`
	Groups   []Group          `json:"segments"`
	Levels   []string         `json:"levels,omitempty"` // of the column in which segments were brought
	Fit      json.RawMessage  `json:"fit,omitempty"`
	Policy   *policy.Policy   `json:"policy,omitempty"` // of segments that were learnt from a test
	Training training         `json:"training"`
}

// Group is a segment as the model knows it: a name for one or, after a merge, several parts.
type Group struct {
	Name  string  `json:"name"`
	Parts []int32 `json:"parts"`
}

// A part is one of the method's own labels, or one of these.
const (
	noisePart        = space.Noise
	neverOrderedPart = -2
)

// IsNoise reports whether the segment holds just the customers who are in no other.
func (g Group) IsNoise() bool { return slices.Equal(g.Parts, []int32{noisePart}) }

// IsNeverOrdered reports whether the segment holds just the subscribers who never ordered.
func (g Group) IsNeverOrdered() bool { return slices.Equal(g.Parts, []int32{neverOrderedPart}) }

// Fitted reports whether the method made the segment, or some of it.
func (g Group) Fitted() bool { return slices.Max(g.Parts) >= 0 }

// training is what a report needs to know of the fit, beyond the model and the table.
type training struct {
	Rows      int                  `json:"rows"`
	SetAside  []int32              `json:"set_aside,omitempty"` // extreme rows, which did not steer the fit
	Reason    string               `json:"reason,omitempty"`
	KReason   string               `json:"k_reason,omitempty"`
	Objective *float64             `json:"objective,omitempty"`
	Features  []feature.Summary    `json:"features"`
	Ignored   []feature.Suggestion `json:"ignored,omitempty"`
	Warnings  []problem.Warning    `json:"warnings,omitempty"`
}

// Segments returns the names of the segments that the fit found, in the order of their labels.
func (m *Model) Segments() []string {
	names := make([]string, len(m.Groups))
	for i, g := range m.Groups {
		names[i] = g.Name
	}
	return names
}

// ExtremeRows returns the rows of the fitted table that got a segment but did not steer the fit.
func (m *Model) ExtremeRows() []int32 { return slices.Clone(m.Training.SetAside) }

// Fitted returns the fitted method, or nil for segments that were brought in a column, or learnt.
func (m *Model) Fitted() space.Model { return m.fitted }

func (m *Model) brought() bool { return m.Config.SegmentColumn != "" }

// Parts returns how many labels the method itself gives.
func (m *Model) Parts() int {
	switch {
	case m.Policy != nil:
		return len(m.Policy.Parts)
	case m.brought():
		return len(m.Levels)
	}
	return m.fitted.Segments()
}

// GroupOf returns the label of the segment that holds a part, or -1.
func (m *Model) GroupOf(part int32) int32 {
	return int32(slices.IndexFunc(m.Groups, func(g Group) bool { return slices.Contains(g.Parts, part) }))
}

// Save writes the model as JSON. It holds no customer ids, but some methods keep encoded rows.
func (m *Model) Save(w io.Writer) (err error) {
	file := m.modelFile
	if m.fitted != nil {
		if file.Fit, err = json.Marshal(m.fitted); err != nil {
			return err
		}
	}
	return json.NewEncoder(w).Encode(file)
}

// Load reads a model that [Model.Save] wrote, in this or an earlier version.
func Load(r io.Reader) (*Model, error) {
	m := new(Model)
	err := json.NewDecoder(r).Decode(&m.modelFile)
	switch {
	case m.Format != modelFormat:
		return nil, problem.Invalid.Errorf("this is not a whole seglift model; " +
			"use the model.json that \"seglift segment\" or \"seglift learn\" wrote")
	case m.Version > modelVersion:
		return nil, problem.Invalid.Errorf("the model has format version %d, and this seglift reads up to %d; upgrade seglift",
			m.Version, modelVersion)
	case err != nil:
		return nil, space.Damaged("%v", err)
	case m.Encoder == nil || m.Config.Validate() != nil || m.Config.Method == AutoMethod || m.Policy != nil && m.brought():
		return nil, space.Damaged("its settings or features are incomplete")
	}
	if err := m.Encoder.Validate(); err != nil {
		return nil, space.Damaged("%v", err)
	}
	if m.Policy != nil {
		if err := m.Policy.Validate(m.Encoder.Features); err != nil {
			return nil, space.Damaged("%v", err)
		}
	} else if !m.brought() {
		m.fitted = m.Config.method().empty()
		if err := json.Unmarshal(m.Fit, m.fitted); err != nil {
			return nil, space.Damaged("%v", err)
		}
		s, _ := m.Encoder.Space()
		if err := m.fitted.Validate(s); err != nil {
			return nil, err
		}
	}
	m.Fit = nil
	return m, m.validateGroups()
}

func (m *Model) validateGroups() error {
	seen, fitted := map[int32]bool{}, 0
	for _, g := range m.Groups {
		if g.Name == "" || len(g.Parts) == 0 {
			return space.Damaged("one of its segments is incomplete")
		}
		for _, part := range g.Parts {
			if seen[part] || part < neverOrderedPart || part < 0 && m.Policy != nil || int(part) >= m.Parts() {
				return space.Damaged("its segment %q does not match the fit", g.Name)
			}
			seen[part] = true
			if part >= 0 {
				fitted++
			}
		}
	}
	if fitted != m.Parts() || fitted == 0 || len(m.Training.Features) != len(m.Encoder.Features) {
		return space.Damaged("some of its segments or features are missing")
	}
	return nil
}
