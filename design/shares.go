package design

import (
	"encoding/json"
	"maps"
)

// Shares are the relative sizes of the arms, on any scale. They are written as one set of fields, by the arms' names.
type Shares struct {
	Tailored   float64 `json:"tailored"`
	Generic    float64 `json:"generic"`
	Holdout    float64 `json:"holdout,omitzero"`
	Mismatched float64 `json:"mismatched,omitzero"`
	// Variants holds the shares of the arms with other names.
	Variants map[Action]float64 `json:"-"`
}

// field returns where the share of an arm with one of the usual names is kept, or nil.
func (s *Shares) field(action Action) *float64 {
	switch action {
	case Tailored:
		return &s.Tailored
	case Generic:
		return &s.Generic
	case Holdout:
		return &s.Holdout
	case Mismatched:
		return &s.Mismatched
	default:
		return nil
	}
}

// Of returns an arm's share as it was written.
func (s Shares) Of(action Action) float64 { return overridden(s.Variants[action], s.field(action)) }

// Set gives an arm its share.
func (s *Shares) Set(action Action, share float64) {
	if field := s.field(action); field != nil {
		*field = share
		return
	}
	if s.Variants == nil {
		s.Variants = map[Action]float64{}
	}
	s.Variants[action] = share
}

// all returns every share that was given.
func (s Shares) all() map[Action]float64 {
	all := map[Action]float64{}
	for _, action := range withStandingArms(Tailored) {
		if s.Of(action) != 0 {
			all[action] = s.Of(action)
		}
	}
	maps.Copy(all, s.Variants)
	return all
}

// MarshalJSON writes the shares of a plan without variants in the order that its fingerprint depends on, and others by name.
func (s Shares) MarshalJSON() ([]byte, error) {
	type fields Shares // without this method
	if len(s.Variants) == 0 {
		return json.Marshal(fields(s))
	}
	return json.Marshal(s.all())
}

func (s Shares) clone() Shares {
	s.Variants = maps.Clone(s.Variants)
	return s
}
