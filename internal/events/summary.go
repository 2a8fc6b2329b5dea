package events

import (
	"cmp"
	"context"
	"slices"
	"time"

	"seglift/analysis/event"
)

// Summary says what has arrived, for all tests together. Its counts include repeats.
type Summary struct {
	Events int        `json:"events"`
	Latest *time.Time `json:"latest"`
	Names  []Name     `json:"names" doc:"The most frequent first."`
}

// Name counts the events that a source gave one name.
type Name struct {
	Name   string `json:"name" doc:"Empty for events that the first release stored without one."`
	Means  string `json:"means" doc:"The name under the mapping."`
	Events int    `json:"events"`
}

// Summary sums up the event log without reading it.
func (s *Service) Summary(ctx context.Context) (*Summary, error) {
	names, latest, err := s.Log.Contents(ctx)
	if err != nil {
		return nil, err
	}
	translator, err := s.Translator(ctx)
	if err != nil {
		return nil, err
	}
	summary := &Summary{Names: namesOf(names, translator, event.ViaUnknown)}
	if !latest.IsZero() {
		summary.Latest = &latest
	}
	for _, count := range names {
		summary.Events += count
	}
	return summary, nil
}

// namesOf lists counts by name, the most frequent first.
func namesOf(counts map[string]int, translator event.Translator, route event.Route) []Name {
	names := []Name{}
	for name, count := range counts {
		names = append(names, Name{name, translator.Translate(event.Label{Name: name, Route: route}).Name, count})
	}
	slices.SortFunc(names, func(a, b Name) int { return cmp.Or(b.Events-a.Events, cmp.Compare(a.Name, b.Name)) })
	return names
}
