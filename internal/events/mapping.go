package events

import (
	"context"

	"seglift/analysis/event"
	"seglift/internal/snapshot"
	"seglift/storage"
)

// translatorMemo is of the serving epoch that its version says.
var translatorMemo = snapshot.NewMemo[snapshot.Fixed, int64](func(event.Translator) int { return event.MaxMappingBytes })

// Translator returns the mapping, ready for use.
func (s *Service) Translator(ctx context.Context) (event.Translator, error) {
	epoch, err := s.db.Epoch(ctx, storage.ServingEpoch)
	if err != nil {
		return event.Translator{}, err
	}
	return translatorMemo.Get(ctx, s.store, snapshot.Fixed{}, epoch, func(ctx context.Context) (event.Translator, error) {
		mapping, err := s.Mapping(ctx)
		return mapping.Translator(), err
	})
}

// Mapping returns what the sources' own names mean.
func (s *Service) Mapping(ctx context.Context) (event.Mapping, error) {
	stored, err := s.db.EventMapping(ctx)
	return stored.Mapping, err
}
