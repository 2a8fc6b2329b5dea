package events

import (
	"context"
	"time"

	"seglift/base/human"
	"seglift/storage"
)

// File is a file whose events are stored.
type File struct {
	ID     string    `json:"id"`
	Name   string    `json:"name"`
	At     time.Time `json:"uploaded_at"`
	Events int       `json:"events"`
}

func FileOf(load storage.EventLoad) File {
	return File{ID: load.ID, Name: load.File, At: load.At, Events: load.Events}
}

// Files lists the uploaded files, newest first.
func (s *Service) Files(ctx context.Context) ([]File, error) {
	loads, err := s.db.EventFiles(ctx)
	files := make([]File, len(loads))
	for i, load := range loads {
		files[i] = FileOf(load)
	}
	return files, err
}

// DeleteFile takes back an upload, such as a list of recipients given the wrong campaign.
// Stored readouts stay as they are.
func (s *Service) DeleteFile(ctx context.Context, id string) error {
	return s.Log.TakeBack(ctx, id, func(ctx context.Context, load storage.EventLoad) error {
		if err := s.db.Raise(ctx, storage.ServingEpoch); err != nil {
			return err
		}
		return s.db.Audit(ctx, "events.delete", id, load.File+", "+human.Quantity(load.Events, "event"))
	})
}
