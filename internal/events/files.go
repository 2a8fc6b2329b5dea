package events

import (
	"context"
	"time"

	"seglift/analysis/event"
	"seglift/base/human"
	"seglift/internal/eventlog"
	"seglift/storage"
)

// File is a file whose events are stored.
type File struct {
	ID     string    `json:"id"`
	Name   string    `json:"name"`
	At     time.Time `json:"uploaded_at"`
	Events int       `json:"events"`
	Names  []Name    `json:"names" doc:"What its rows are, the most frequent first."`
	// First and Last are nil for a list of recipients that has no times.
	First        *time.Time `json:"first,omitempty" doc:"The time of its earliest event."`
	Last         *time.Time `json:"last,omitempty" doc:"The time of its latest event."`
	RecipientsOf string     `json:"recipients_of,omitempty" doc:"Of a list of recipients: its experiment_id."`
	Campaign     string     `json:"campaign,omitempty" doc:"Of a list of recipients."`
}

// FileOf describes an uploaded file's load.
func FileOf(load storage.EventLoad, translator event.Translator) File {
	contents := eventlog.ContentsOf(load)
	file := File{
		ID: load.ID, Name: load.File, At: load.At, Events: load.Events,
		Names: namesOf(contents.Names, translator, event.ViaFile), RecipientsOf: load.SendLogOf,
	}
	if span := contents.Span; span != event.AllTime() && span.From <= span.To {
		file.First, file.Last = new(eventlog.Writable(span.From)), new(eventlog.Writable(span.To))
	}
	if load.Upload != nil {
		file.Campaign = load.Upload.Campaign
	}
	return file
}

// Files lists the uploaded files, newest first.
func (s *Service) Files(ctx context.Context) ([]File, error) {
	translator, err := s.Translator(ctx)
	if err != nil {
		return nil, err
	}
	loads, err := s.db.EventFiles(ctx)
	files := make([]File, len(loads))
	for i, load := range loads {
		files[i] = FileOf(load, translator)
	}
	return files, err
}

// DeleteFile takes back an upload, such as a list of recipients given the wrong campaign.
// Stored readouts stay as they are.
func (s *Service) DeleteFile(ctx context.Context, id string) error {
	return s.Log.TakeBack(ctx, id, func(ctx context.Context, load storage.EventLoad) error {
		if err := s.people.DropEventFile(ctx, id); err != nil {
			return err
		}
		if err := s.db.Raise(ctx, storage.ServingEpoch); err != nil {
			return err
		}
		return s.db.Audit(ctx, "events.delete", id, load.File+", "+human.Quantity(load.Events, "event"))
	})
}
