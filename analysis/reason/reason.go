// Package reason says why a readout came out as it did, in codes and figures. It holds no sentences:
// those are the report's, so rewording one changes nothing that is stored or verified.
//
// To add a reason, give it a code here and a sentence in internal/report, whose tests notice a missing one.
// Stored readouts hold the codes, so a released code keeps its spelling and its figures.
package reason

import (
	"time"

	"seglift/base/problem"
	"seglift/design"
)

// Reason is one finding of a check, one note on a comparison, or one warning on a readout.
// Its message is empty until a report words it, unless it arrived with one.
type Reason struct {
	problem.Warning
	Figures
}

// Figures are what a reason's sentence needs. The comment on each code names those that it sets.
type Figures struct {
	Segments []string `json:"segments,omitempty"`
	// Names are those of anything but segments, such as events or currencies.
	Names []string `json:"names,omitempty"`
	// Count is a number of things, and Of the number that they are among.
	Count int `json:"count,omitempty"`
	Of    int `json:"of,omitempty"`
	// Value is a share or a statistic.
	Value float64     `json:"value,omitempty"`
	From  *time.Time  `json:"from,omitempty"`
	To    *time.Time  `json:"to,omitempty"`
	Arms  []ArmFigure `json:"arms,omitempty"`
}

// ArmFigure is what was found in one arm and, where a check has one, what it expected there.
type ArmFigure struct {
	Arm      design.Action `json:"arm"`
	Found    float64       `json:"found"`
	Expected float64       `json:"expected,omitempty"`
}

// Of returns a reason that needs no figures.
func Of(code string) Reason { return With(code, Figures{}) }

// With returns a reason with its figures.
func With(code string, figures Figures) Reason { return Reason{problem.Warning{Code: code}, figures} }
