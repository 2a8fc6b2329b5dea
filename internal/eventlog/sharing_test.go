package eventlog

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"
	"pgregory.net/rapid"

	"seglift/analysis/event"
	"seglift/storage"
	"seglift/storage/storagetest"
)

// gathered keeps every event that a scan gives.
type gathered struct {
	span   event.Span
	mu     sync.Mutex
	events []event.Event
}

func (g *gathered) Needs(span event.Span) bool { return span.Overlaps(g.span) }

func (g *gathered) Add(batch *event.Batch) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for row := range batch.Len() {
		g.events = append(g.events, batch.At(row))
	}
}

func gather(t failer, log *Log, span event.Span) []event.Event {
	g := &gathered{span: span}
	noError(t, log.Scan(context.Background(), "test", start.AddDate(2, 0, 0), g))
	return g.events
}

// upload stores events as a file, and returns its id and the events as the file has them.
func upload(t failer, log *Log, events []event.Event) (id string, stored []event.Event) {
	load, newest := log.NewLoads(1), int64(0)
	for _, e := range events {
		newest = max(newest, e.Time.Micros)
	}
	batch := &event.Batch{}
	for _, e := range events {
		e.Load, e.Newest, e.Route = load, newest, event.ViaFile
		stored = append(stored, e)
		batch.Append(e)
	}
	file := &storage.EventLoad{File: "orders.csv"}
	noError(t, log.db.Derive(context.Background(), func(ctx context.Context) error {
		fill := func(add func(*event.Batch) error) error { return add(batch) }
		return log.Store(ctx, file, fill, func(context.Context) error { return nil })
	}))
	return file.ID, stored
}

func takeBack(t failer, log *Log, id string) {
	noError(t, log.TakeBack(context.Background(), id, func(context.Context, storage.EventLoad) error { return nil }))
}

func erase(t failer, log *Log, customer string) (removed int) {
	noError(t, log.db.Erase(context.Background(), func(ctx context.Context) (err error) {
		removed, err = log.Erase(ctx, func(id, address string) bool { return id == customer || address == customer })
		return err
	}))
	return removed
}

// settled lists what counts of the events in a span, by customer.
func settled(events []event.Event, span event.Span) map[string][]string {
	kinds := map[string]event.EntryKind{Purchase: event.Converts, event.Refund: event.Refunds, event.Cancellation: event.Cancels}
	entries := map[string][]event.Entry{}
	for _, e := range events {
		if span.Contains(e.Time) {
			var batch event.Batch
			batch.Append(e)
			entries[e.Customer] = append(entries[e.Customer], batch.Entry(0, 0, kinds[e.Name], e.Time.Micros, event.AtPar))
		}
	}
	counted := map[string][]string{}
	for customer, own := range entries {
		for _, e := range event.Settle(own, &event.Dropped{}) {
			counted[customer] = append(counted[customer], fmt.Sprint(e.Kind, time.UnixMicro(e.Micros).UTC().Day(), e.Value+0, e.Valued()))
		}
		slices.Sort(counted[customer])
	}
	return counted
}

// someRow draws from so few customers, orders, days and amounts that files often repeat, restate and extend each other.
var someRow = rapid.Custom(func(t *rapid.T) event.Event {
	pick := func(label string, choices ...string) string { return rapid.SampledFrom(choices).Draw(t, label) }
	e := event.Event{
		Customer:  pick("customer", "ann", "ann", "bob"),
		Name:      pick("name", Purchase, Purchase, Purchase, Purchase, Purchase, event.Refund, event.Refund, event.Cancellation),
		Time:      event.At(start.AddDate(0, 0, rapid.IntRange(0, 3).Draw(t, "day"))),
		Value:     rapid.SampledFrom([]float64{10, 10, 25, 1000, -5, event.NoValue()}).Draw(t, "value"),
		Refunded:  rapid.SampledFrom([]float64{0, 0, 0, 4}).Draw(t, "refunded"),
		Cancelled: rapid.IntRange(0, 9).Draw(t, "status") == 9,
	}
	id := pick("id", "o1", "o1", "o2", "o3", "")
	if rapid.IntRange(0, 4).Draw(t, "known by") < 4 {
		e.OrderID = id
	} else {
		e.EventID = id
	}
	return e
})

// plainLog is the model: it keeps every file whole.
type plainLog struct {
	ids   []string // of the files, as they came
	files map[string][]event.Event
	calls []event.Event
}

func (p *plainLog) events() []event.Event {
	return slices.Concat(p.calls, slices.Concat(slices.Collect(maps.Values(p.files))...))
}

func TestSharingRowsCountsAsStoringEveryFileWhole(t *testing.T) {
	location := storagetest.Location(t)
	replicas := []*Log{newLog(storagetest.Open(t, location, storage.Options{})), newLog(storagetest.Open(t, location, storage.Options{}))}
	direct := storagetest.SQL(t, location)
	middleDays := event.Span{From: start.AddDate(0, 0, 1).UnixMicro(), To: start.AddDate(0, 0, 2).UnixMicro()}
	rapid.Check(t, func(t *rapid.T) {
		plain := &plainLog{files: map[string][]event.Event{}}
		defer func() {
			for _, id := range plain.ids {
				takeBack(t, replicas[0], id)
			}
			noError(t, clearInbox(replicas[0].db))
		}()
		pool := rapid.SliceOfN(someRow, 2, 8).Draw(t, "the shop's rows")
		for range rapid.IntRange(2, 10).Draw(t, "steps") {
			plain.step(t, rapid.SampledFrom(replicas).Draw(t, "replica"), pool)
			for _, span := range []event.Span{event.AllTime(), middleDays} {
				if diff := gocmp.Diff(settled(plain.events(), span), settled(gather(t, replicas[0], span), span)); diff != "" {
					t.Fatalf("(-whole +shared)\n%s\n%+v", diff, plain.events())
				}
			}
			var count int
			err := direct.QueryRow("SELECT SUM(events) FROM (SELECT events FROM event_loads UNION ALL " +
				"SELECT events FROM inbox_entries UNION ALL SELECT 0) AS stored").Scan(&count)
			if err != nil || count != len(plain.events()) {
				t.Fatalf("the log counts %d events, want %d (%v)", count, len(plain.events()), err)
			}
		}
	})
	if loads, err := replicas[0].db.EventLoads(t.Context()); err != nil || len(loads) > 0 {
		t.Errorf("%d loads outlive their files (%v)", len(loads), err)
	}
}

func clearInbox(db *storage.DB) error {
	entries, err := db.Inbox(context.Background(), crowdedEntries)
	for _, entry := range entries {
		_, failure := db.RemoveFromInbox(context.Background(), entry.ID)
		err = cmp.Or(err, failure)
	}
	return err
}

// step does one thing to both the log and its model.
func (p *plainLog) step(t *rapid.T, log *Log, pool []event.Event) {
	switch action := rapid.IntRange(0, 29).Draw(t, "action"); {
	case action < 18 || len(p.ids) == 0:
		rows := rapid.SliceOfN(rapid.SampledFrom(pool), 1, 6).Draw(t, "file")
		if len(p.ids) > 0 && action%2 == 0 { // an earlier export again, and perhaps a row more
			earlier := p.files[rapid.SampledFrom(p.ids).Draw(t, "earlier file")]
			rows = append(rows[:rapid.IntRange(0, 1).Draw(t, "more")], earlier...)
		}
		id, stored := upload(t, log, rows)
		p.ids, p.files[id] = append(p.ids, id), stored
	case action < 24:
		i := rapid.IntRange(0, len(p.ids)-1).Draw(t, "taken back")
		takeBack(t, log, p.ids[i])
		delete(p.files, p.ids[i])
		p.ids = slices.Delete(p.ids, i, i+1)
	case action < 29:
		e := someRow.Draw(t, "call")
		e.Load, e.Refunded, e.Cancelled = log.NewLoads(1), 0, false
		noError(t, log.Append(context.Background(), []event.Event{e}))
		p.calls = append(p.calls, e)
	default:
		before, isBobs := len(p.events()), func(e event.Event) bool { return e.Customer == "bob" }
		p.calls = slices.DeleteFunc(p.calls, isBobs)
		for id, events := range p.files {
			p.files[id] = slices.DeleteFunc(events, isBobs)
		}
		if removed := erase(t, log, "bob"); removed != before-len(p.events()) {
			t.Fatalf("erased %d events, want %d", removed, before-len(p.events()))
		}
	}
}

func TestEveryFieldOfARowIsInItsFingerprint(t *testing.T) {
	hash := func(e event.Event) uint64 {
		var batch event.Batch
		batch.Append(e)
		return hashRows(&batch).rows[0]
	}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[event.Event]()) {
		var changed event.Event
		switch value := reflect.ValueOf(&changed).Elem().FieldByIndex(field.Index); {
		case value.Kind() == reflect.String:
			value.SetString("x")
		case value.Kind() == reflect.Bool:
			value.SetBool(true)
		case value.Kind() == reflect.Struct:
			changed.Time.Kind = event.Date
		default:
			value.Set(reflect.ValueOf(1).Convert(field.Type))
		}
		_, ofFile := reflect.TypeFor[event.Origin]().FieldByName(field.Name)
		if same := hash(changed) == hash(event.Event{}); same != ofFile {
			t.Errorf("a row's hash ignores %s: got %v, want %v", field.Name, same, ofFile)
		}
	}
}

// yearToDate returns the export of a week: the orders until its end, of which each week refunds a few old ones.
func yearToDate(weeklyOrders, week int) []event.Event {
	orders := make([]event.Event, weeklyOrders*week)
	for i := range orders {
		at := start.Add(time.Duration(i) * (7 * 24 * time.Hour / time.Duration(weeklyOrders)))
		orders[i] = event.Event{
			Customer: fmt.Sprint("c", i*7919%50_000), Name: Purchase, Time: event.At(at),
			OrderID: fmt.Sprint("o", i), Value: float64(i%9973) / 100,
		}
		if i%2600 < week {
			orders[i].Refunded = 1
		}
	}
	return orders
}

// storedBytes sums the log's chunks and shares.
func storedBytes(t failer, db *storage.DB) (size int) {
	loads, err := db.EventLoads(context.Background())
	noError(t, err)
	for _, load := range loads {
		size += len(load.Shares)
		for _, part := range []string{storage.EventPart, storage.FingerprintPart} {
			data, err := db.Bytes(context.Background(), load.BlobID, part)
			noError(t, err)
			size += len(data)
		}
	}
	return size
}

var february = event.Span{From: start.AddDate(0, 1, 0).UnixMicro(), To: start.AddDate(0, 2, 0).UnixMicro()}

func TestOverlappingExportsCostLittleMoreThanTheLast(t *testing.T) {
	const weeklyOrders = 1500
	once, often := newLog(storagetest.New(t)), newLog(storagetest.New(t))
	upload(t, once, yearToDate(weeklyOrders, 52))
	var ids []string
	for week := 4; week <= 52; week += 4 {
		id, _ := upload(t, often, yearToDate(weeklyOrders, week))
		ids = append(ids, id)
	}
	if one, all := storedBytes(t, once.db), storedBytes(t, often.db); all > one*5/4 {
		t.Errorf("the exports take %d bytes, and the last alone %d", all, one)
	}
	if one, all := len(gather(t, once, february)), len(gather(t, often, february)); all > one*5/4 {
		t.Errorf("a scan reads %d events of the exports, and %d of the last alone", all, one)
	}
	for _, id := range ids[:len(ids)-1] {
		takeBack(t, often, id)
	}
	if diff := gocmp.Diff(settled(gather(t, once, february), february), settled(gather(t, often, february), february)); diff != "" {
		t.Errorf("after taking back all but the last:\n%.2000s", diff)
	}
	if got := len(gather(t, often, event.AllTime())); got != 52*weeklyOrders {
		t.Errorf("%d rows remain, want the last export's %d", got, 52*weeklyOrders)
	}
}

func TestReplicasMayUploadAndTakeBackTheSameRowsAtOnce(t *testing.T) {
	location, orders := storagetest.Location(t), yearToDate(100, 4)
	kept := make([]string, 3)
	var work errgroup.Group
	for i := range kept {
		log := newLog(storagetest.Open(t, location, storage.Options{}))
		work.Go(func() error {
			first, _ := upload(erring{t}, log, orders)
			takeBack(erring{t}, log, first)
			kept[i], _ = upload(erring{t}, log, orders)
			return nil
		})
	}
	noError(t, work.Wait())
	log := newLog(storagetest.Open(t, location, storage.Options{}))
	for _, id := range kept {
		if diff := gocmp.Diff(settled(orders, event.AllTime()), settled(gather(t, log, event.AllTime()), event.AllTime())); diff != "" {
			t.Fatalf("%.2000s", diff)
		}
		takeBack(t, log, id)
	}
}

// erring reports failures from goroutines, which must not end the test.
type erring struct{ *testing.T }

func (e erring) Fatal(args ...any) { e.Error(args...) }
