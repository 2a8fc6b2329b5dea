package events

import (
	"context"
	"slices"
	"sync"
	"time"

	"seglift/analysis/event"
	"seglift/internal/people"
	"seglift/internal/tracking"
	"seglift/storage"
	"seglift/table"
	"seglift/table/vocabulary"
)

// Append stores the events of a request. Those who unsubscribe or complain are suppressed before it returns.
// The events go first, or a search of the log in between would drop a refusal whose event it has not seen.
func (s *Service) Append(ctx context.Context, events []event.Event) error {
	translator, err := s.Translator(ctx)
	if err != nil {
		return err
	}
	var refusals people.Refusals
	name, reason, refuses := "", people.Listed, false
	for _, e := range events {
		if e.Name != name {
			name = e.Name
			reason, refuses = people.ReasonOfEvent(translator.Meaning(name))
		}
		if refuses {
			addRefusal(&refusals, e, reason, s.db.Now())
		}
	}
	if err := s.Log.Append(ctx, events); err != nil {
		return err
	}
	return s.people.AddEvents(context.WithoutCancel(ctx), &refusals)
}

// addRefusal dates a refusal as late as its event can have happened, so that only a removal that is surely later outranks it.
func addRefusal(to *people.Refusals, e event.Event, reason people.Reason, arrived time.Time) {
	const westernmostOffset = 12 * time.Hour
	at := time.UnixMicro(e.Time.In(time.UTC)).Truncate(time.Second).Add(time.Second)
	if e.Time.Kind != event.Instant {
		at = at.Add(westernmostOffset)
	}
	if e.Time.Kind == event.Undated || at.After(arrived) {
		at = arrived
	}
	to.Add(table.ID(e.Customer), table.ID(e.Email), reason, at)
}

// identify hands on what identify calls say of people.
func (s *Service) identify(ctx context.Context, profiles []tracking.Profile) error {
	var links []people.Link
	var unsubscribed people.Refusals
	for _, p := range profiles {
		if p.CustomerID != "" && vocabulary.IsAddress(p.Email) && p.Email != p.CustomerID {
			links = append(links, people.Link{CustomerID: p.CustomerID, Address: p.Email})
		}
		if p.Unsubscribed {
			addRefusal(&unsubscribed, event.Event{Customer: p.CustomerID, Email: p.Email, Time: event.At(p.At)}, people.Unsubscribed, s.db.Now())
		}
	}
	return s.people.Identify(ctx, links, &unsubscribed)
}

// FileRefusals gathers those who unsubscribe or complain in a file, while it is read.
type FileRefusals struct {
	service    *Service
	mappingID  int64
	translator event.Translator

	mu    sync.Mutex
	found people.Refusals
}

// NewFileRefusals goes by the mapping that is in force.
func (s *Service) NewFileRefusals(ctx context.Context) (*FileRefusals, error) {
	mapping, err := s.db.EventMapping(ctx)
	return &FileRefusals{service: s, mappingID: mapping.ID, translator: mapping.Mapping.Translator()}, err
}

// Add looks through a batch whose events are named. It is safe for concurrent use.
func (f *FileRefusals) Add(batch *event.Batch) {
	labels, codes := batch.Labels()
	for code, label := range labels {
		reason, refuses := people.ReasonOfEvent(f.translator.Meaning(label.Name))
		if !refuses {
			continue
		}
		f.mu.Lock()
		now := f.service.db.Now()
		for row := range codes {
			if int(codes[row]) == code {
				addRefusal(&f.found, batch.At(row), reason, now)
			}
		}
		f.mu.Unlock()
	}
}

// Store suppresses them. Call it in the transaction that stores the file's events.
func (f *FileRefusals) Store(ctx context.Context, load *storage.EventLoad) error {
	s := f.service
	if err := s.people.AddEventFile(ctx, load.ID, load.File, &f.found); err != nil {
		return err
	}
	mapping, err := s.db.EventMapping(ctx)
	if err != nil || mapping.ID == f.mappingID {
		return err
	}
	// The mapping changed while the file was read, and the search that followed did not see it.
	if err := s.db.SetSearchedMapping(ctx, storage.NotSearched); err != nil {
		return err
	}
	return s.store.Jobs.Enqueue(ctx, refusalsJob, "")
}

const refusalsJob = "find-refusals"

// FindRefusals searches the whole log for unsubscribes and complaints, unless that has been done under the present mapping.
// So it finds those that were stored before they counted, and drops those whose name now means something else.
func (s *Service) FindRefusals(ctx context.Context) error {
	s.searching.Lock()
	defer s.searching.Unlock()
	return s.db.Derive(ctx, func(ctx context.Context) error {
		mapping, err := s.db.EventMapping(ctx)
		if err != nil {
			return err
		}
		searched, err := s.db.SearchedMapping(ctx)
		if err != nil || searched == mapping.ID {
			return err
		}
		mark, err := s.people.EventsSoFar(ctx)
		if err != nil {
			return err
		}
		found, err := s.searchLog(ctx, mapping.Mapping.Translator())
		if err != nil {
			return err
		}
		return s.db.WriteLocked(ctx, storage.EventFilesLock, func(ctx context.Context) error {
			if err := s.people.DropEvents(ctx, mark); err != nil {
				return err
			}
			if err := s.storeFound(ctx, found); err != nil {
				return err
			}
			return s.db.SetSearchedMapping(ctx, mapping.ID)
		})
	})
}

// eventSource is a file, or with the zero value the API.
type eventSource struct{ loadID, file string }

func (s *Service) searchLog(ctx context.Context, translator event.Translator) (map[eventSource]*people.Refusals, error) {
	found := map[eventSource]*people.Refusals{}
	isRefusal := func(name string) bool {
		_, refuses := people.ReasonOfEvent(translator.Meaning(name))
		return refuses
	}
	return found, s.Log.Find(ctx, isRefusal, func(load *storage.EventLoad, e event.Event) {
		source, arrived := eventSource{load.ID, load.File}, load.At
		if load.File == "" {
			source = eventSource{}
		}
		if received := time.Unix(0, e.Load); load.File == "" && received.Before(arrived) { // the load is dated when the inbox was compacted
			arrived = received
		}
		if found[source] == nil {
			found[source] = &people.Refusals{}
		}
		reason, _ := people.ReasonOfEvent(translator.Meaning(e.Name))
		addRefusal(found[source], e, reason, arrived)
	})
}

// storeFound leaves out a file that has been taken back since it was searched.
func (s *Service) storeFound(ctx context.Context, found map[eventSource]*people.Refusals) error {
	files, err := s.db.EventFileIDs(ctx)
	for source, refusals := range found {
		switch {
		case err != nil:
		case source.loadID == "":
			err = s.people.AddEvents(ctx, refusals)
		case slices.Contains(files, source.loadID):
			err = s.people.AddEventFile(ctx, source.loadID, source.file, refusals)
		}
	}
	return err
}
