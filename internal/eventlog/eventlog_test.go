package eventlog

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"seglift/analysis/event"
	"seglift/storage"
	"seglift/storage/storagetest"
)

var start = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func newLog(db *storage.DB) *Log { return New(db, func(context.Context) error { return nil }) }

// failer is a test, a benchmark or one case of a property.
type failer interface {
	Helper()
	Fatal(args ...any)
}

func noError(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// purchases returns one event for each of the customers from first on, at random times in 100 days.
func purchases(first, n int) []event.Event {
	random := rand.New(rand.NewPCG(uint64(first), 1))
	events := make([]event.Event, n)
	for i := range events {
		at := start.Add(time.Duration(random.Int64N(int64(100 * 24 * time.Hour))))
		events[i] = event.Event{Customer: fmt.Sprint("c", first+i), Name: "purchase", Time: event.At(at), Value: 1}
	}
	return events
}

// census counts how often a scan gives each customer.
type census struct {
	span event.Span
	mu   sync.Mutex
	seen map[string]int
}

func (c *census) Needs(span event.Span) bool { return span.Overlaps(c.span) }

func (c *census) Add(batch *event.Batch) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i := range batch.Len() {
		c.seen[batch.At(i).Customer]++
	}
}

// scan returns the customers whom a scan gives, and fails if it gives one twice.
func scan(t *testing.T, log *Log, span event.Span) map[string]int {
	t.Helper()
	c := &census{span: span, seen: map[string]int{}}
	noError(t, log.Scan(t.Context(), "test", start.AddDate(1, 0, 0), c))
	for customer, times := range c.seen {
		if times != 1 {
			t.Fatalf("%s was given %d times", customer, times)
		}
	}
	return c.seen
}

func TestNoEventIsLostOrDoubledWhileReplicasAppendAndCompact(t *testing.T) {
	const writers, requests, each = 4, 50, 250
	location := storagetest.Location(t)
	logs := []*Log{newLog(storagetest.Open(t, location, storage.Options{})), newLog(storagetest.Open(t, location, storage.Options{}))}
	var work errgroup.Group
	for w := range writers {
		work.Go(func() error {
			for r := range requests {
				log := logs[w%2]
				if err := errors.Join(log.Append(t.Context(), purchases((w*requests+r)*each, each)), log.Compact(t.Context())); err != nil {
					return err
				}
			}
			return nil
		})
	}
	before := 0
	for range 10 {
		now := len(scan(t, logs[0], event.AllTime()))
		if now < before || now%each != 0 {
			t.Errorf("a scan gave %d events after one of %d, with %d in each request", now, before, each)
		}
		before = now
	}
	noError(t, work.Wait())
	loads, inbox, err := logs[0].db.Events(t.Context())
	noError(t, err)
	if got := len(scan(t, logs[1], event.AllTime())); got != writers*requests*each || len(loads) != 1 || len(inbox) > quietEntries+writers {
		t.Errorf("got %d events in %d loads and %d entries, want %d in one load and a few entries", got, len(loads), len(inbox), writers*requests*each)
	}
}

func store(ctx context.Context, log *Log, events []event.Event, failure error) error {
	return log.Store(ctx, &storage.EventLoad{File: "orders.csv"}, func(add func(*event.Batch) error) error {
		batch := &event.Batch{}
		for _, e := range events {
			batch.Append(e)
		}
		return errors.Join(add(batch), failure)
	}, func(context.Context) error { return nil })
}

func TestAScanSkipsMostOfAShuffledFile(t *testing.T) {
	log, events := newLog(storagetest.New(t)), purchases(0, 5*chunkEvents)
	noError(t, store(t.Context(), log, events, nil))
	week := event.Span{From: start.AddDate(0, 0, 45).UnixMicro(), To: start.AddDate(0, 0, 52).UnixMicro()}
	seen := scan(t, log, week)
	for _, e := range events {
		if week.Contains(e.Time) && seen[e.Customer] == 0 {
			t.Fatalf("the event of %s was skipped", e.Customer)
		}
	}
	if len(seen) != chunkEvents {
		t.Errorf("the scan read %d events, want the %d of one chunk", len(seen), chunkEvents)
	}
}

func TestAFailedWriteIsReportedAndLeavesNothing(t *testing.T) {
	db := storagetest.New(t)
	log, broken := newLog(db), errors.New("line 7 is ragged")
	if err := store(t.Context(), log, purchases(0, 10), broken); !errors.Is(err, broken) || len(scan(t, log, event.AllTime())) > 0 {
		t.Errorf("got %v, want the failure and no events", err)
	}
	noError(t, db.Close())
	var senders sync.WaitGroup
	for i := range 20 {
		senders.Go(func() {
			if log.Append(t.Context(), purchases(i, 1)) == nil {
				t.Error("an event was acknowledged without a database")
			}
		})
	}
	senders.Wait()
}

func TestACrowdedInboxAsksForCompaction(t *testing.T) {
	asked := 0
	log := New(storagetest.New(t), func(context.Context) error { asked++; return nil })
	for i := range crowdedEntries {
		noError(t, log.Append(t.Context(), purchases(i, 1)))
	}
	if asked != 1 {
		t.Errorf("asked %d times, want once", asked)
	}
}
