//go:build services

package segments_test

import (
	"strings"
	"testing"
	"time"

	"seglift/internal/app/apptest"
	. "seglift/internal/app/shoptest"
	"seglift/internal/customers"
	"seglift/internal/events"
	"seglift/storage/storagetest"
)

func TestAWarehouseBringsVersionsOnSchedule(t *testing.T) {
	const day = 24 * time.Hour
	address := storagetest.Postgres(t)
	t.Setenv("SEGLIFT_WAREHOUSE_SHOP", address)
	shop, s, ctx := storagetest.SQL(t, address), apptest.New(t), t.Context()
	l := &list{s, t, s.FreezeCSV(t, tiers(0, 300, 100), byTier)}
	must(shop.ExecContext(ctx, "CREATE TABLE people AS SELECT 'c' || i AS customer_id, 'gold' AS tier FROM generate_series(0, 309) i"))
	source := must(s.Events.SaveSource(ctx,
		events.Source{Name: "Shop", Variable: "SEGLIFT_WAREHOUSE_SHOP", CustomersQuery: "SELECT * FROM people"}))
	id, first := l.original.DatasetID, s.Now().Add(day).Truncate(time.Second)
	must(s.Customers.SetSchedule(ctx, id, customers.Timetable{SourceID: source.ID, Every: customers.Weekly, FirstAt: first}))

	replica := s.Replica(t)
	at := func(days time.Duration) *customers.Schedule {
		s.Clock.Set(first.Add(days * day))
		Same(t, "starting", s.Customers.StartDueLoads(ctx), nil)
		Same(t, "starting on a replica", replica.Customers.StartDueLoads(ctx), nil)
		for {
			if schedule := must(s.Customers.Schedule(ctx, id)); schedule.NextAt.After(s.Now()) {
				return schedule
			}
			time.Sleep(10 * time.Millisecond)
		}
	}
	at(-1)
	Same(t, "version before it is due", l.latest().Version, 1)
	Same(t, "next", at(0).NextAt, first.Add(7*day))
	Same(t, "sizes", sizes(l.latest()), []int{0, 310})
	Same(t, "next after three missed weeks", at(22).NextAt, first.Add(28*day))
	Same(t, "version", l.latest().Version, 3)

	must(shop.ExecContext(ctx, "DELETE FROM people WHERE length(customer_id) > 3"))
	failed := at(28)
	Same(t, "failure of half a list", strings.Contains(failed.Failure, "lacks 210 of the 310"), true)
	Same(t, "next after a failure", failed.NextAt, first.Add(29*day))
	must(s.Forget(ctx, []string{"c5"}))
	Same(t, "failure after an erasure", strings.Contains(must(s.Customers.Schedule(ctx, id)).Failure, "erased"), true)

	must(s.Customers.Load(ctx, customers.SourceLoad{SourceID: source.ID, Replaces: id, Confirmed: true}))
	mended := at(28)
	Same(t, "failure once confirmed", mended.Failure, "")
	Same(t, "next once confirmed", mended.NextAt, first.Add(35*day))

	must(shop.ExecContext(ctx, "DROP TABLE people"))
	Same(t, "failure of the query", strings.Contains(at(35).Failure, "people"), true)
	Same(t, "version", l.latest().Version, 4)
}
