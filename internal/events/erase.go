package events

import (
	"context"

	"seglift/internal/people"
)

// Erase removes people's events, inside [storage.DB.Erase], and returns how many there were.
func (s *Service) Erase(ctx context.Context, who *people.Match) (int, error) {
	// A warehouse's refusal may quote an id.
	if err := s.db.RedactWarehouseFailures(ctx); err != nil {
		return 0, err
	}
	return s.Log.Erase(ctx, who.HasEvent)
}
