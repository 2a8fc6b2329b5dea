package analysis

import "seglift/design"

// Source says which of a file's columns and groups a test was read from, so that a reader can tell whether those were the right ones.
type Source struct {
	File          string  `json:"file"`
	IDColumn      string  `json:"id_column,omitempty"`
	SegmentColumn string  `json:"segment_column,omitempty"`
	ArmColumn     string  `json:"arm_column"`
	OutcomeColumn string  `json:"outcome_column,omitempty" doc:"Absent if the test is read from the event log."`
	ValueColumn   string  `json:"value_column,omitempty"`
	Groups        []Group `json:"groups"`
}

// Group is one arm, under the names that a file has for it.
type Group struct {
	Arm   design.Action `json:"arm" doc:"Empty for the groups that were left out."`
	Names []string      `json:"names"`
}
