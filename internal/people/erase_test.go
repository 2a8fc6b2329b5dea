package people_test

import (
	"errors"
	"fmt"
	"testing"

	"seglift/analysis/event"
	"seglift/internal/app"
	"seglift/internal/app/apptest"
	"seglift/internal/customers"
	"seglift/internal/people"
	"seglift/randomize"
	"seglift/table/tablefile"
)

func (s *shop) eventCount() int {
	s.t.Helper()
	summary, err := s.Events.Summary(s.t.Context())
	noError(s.t, err)
	return summary.Events
}

func TestAnErasureFollowsItsPerson(t *testing.T) {
	s := newShop(t)
	own := s.upload("customer_id,email,spend\n1001,ann@example.com,5\n1002,bob@example.com,6")
	other := s.upload("contact_id,Primary Email,town\nK9,ann@example.com,Ayr\nK8,bob@example.com,Bath")
	idsOnly := s.upload("contact_id,visits\nK9,3\nK8,4")
	log := s.upload("order_id,customer_id,email,order_date,amount\n1,CUST1,cy@example.com,2026-01-15,10\n" +
		"2,CUST2,di@example.com,2026-01-15,11\n3,CUST1,cy@example.org,2026-01-16,12")
	s.identify("u-77", "ann@example.com")
	s.send("purchase", s.Now(), "K9", "u-77", "cy@example.org", "1002", "only-in-events")
	noError(t, s.AddEvents(t.Context(), []event.Event{
		{Customer: "guest-1", Email: "ann@example.com", Name: "purchase", Time: event.At(s.Now())},
		{Customer: "1002", Email: "ann@example.com", Name: "purchase", Time: event.At(s.Now())},
	}))

	request := app.ErasureRequest{Naming: people.Naming{Typed: []string{"1001", "Cy <cy@example.com>", "nobody", "only-in-events", "k8"}}}
	preview, err := s.PreviewErasure(t.Context(), request)
	noError(t, err)
	same(t, "after the preview", []any{s.remaining(own), s.eventCount()}, []any{[]string{"1001", "1002"}, 7})

	erasure, err := s.Erase(t.Context(), request)
	noError(t, err)
	same(t, "the erasure, beside its preview", erasure, preview)
	same(t, "not found", erasure.NotFound, []string{"nobody", "k8"})
	same(t, "people, datasets and events", []int{erasure.People, erasure.Datasets, erasure.Events, s.eventCount()}, []int{3, 4, 5, 2})
	for id, want := range map[string]string{own: "1002", other: "K8", idsOnly: "K8", log: "CUST2"} {
		same(t, "left", s.remaining(id), []string{want})
	}
	count, err := s.People.Count(t.Context())
	noError(t, err)
	same(t, "on the list", count, people.Count{Customers: 3, Erased: 3})
	same(t, "a second time", s.forget("u-77", "ann@example.com").NotFound, []string{"u-77", "ann@example.com"})
}

func TestAnErasureFindsWhoIsOnlyInTheAudienceOrInLateOrders(t *testing.T) {
	s := newShop(t)
	log := "order_id,customer_id,email,order_date,amount\n1,A,a@example.com,2026-01-15,10\n2,B,b@example.com,2026-01-15,11"
	audience := apptest.CSV("customer_id,email,subscribed\nA,a@example.com,yes\nC,c@example.com,no")
	_, err := s.Customers.Upload(t.Context(), customers.DatasetUpload{File: apptest.CSV(log), Audience: &audience})
	noError(t, err)
	erasure := s.forget("b@example.com", "C")
	same(t, "people and records", []int{erasure.People, erasure.Records}, []int{2, 2})
	same(t, "a second time", s.forget("B", "c@example.com").Records, 0)
}

func TestAnErasureNeverPassesThroughASharedAddress(t *testing.T) {
	s := newShop(t)
	dataset := s.upload(plainShop("c0,home@example.com,all", "c1,home@example.com,all", "c2,flat@example.com,all", "c3,flat@example.com,all"))
	test := s.register(s.freeze(dataset))
	s.send("purchase", s.Now(), "home@example.com")
	s.suppress("c2")
	_, err := s.Forget(t.Context(), []string{"c9", "home@example.com"})
	wantRefusal(t, err, "2 customers share", `"c0" and "c1"`)
	same(t, "after the refusal", len(s.remaining(dataset)), shopSize)

	s.forget("c0", "c2")
	same(t, "left", []any{s.remaining(dataset)[:2], s.eventCount()}, []any{[]string{"c1", "c3"}, 1})
	s.wantSuppressed(test, "c3")
}

func TestAnAddressThatPassedToAnotherCustomerLinksNeither(t *testing.T) {
	s := newShop(t)
	s.upload(plainShop())
	newer := s.upload(plainShop("c0,new@example.com,all", "c1,p0@example.com,all"))
	s.forget("c0")
	same(t, "left", s.remaining(newer)[0], "c1")
}

func TestAnErasureAsksWhichOfTwoUnrelatedFilesIsMeant(t *testing.T) {
	s, ctx := newShop(t), t.Context()
	first := s.upload("customer_id,email\n1,a@example.com\n2,b@example.com\n3,c@example.com")
	second := s.upload(file("customer_id,email,tier", "#,q#@example.com,all"))
	test := s.register(s.freeze(second))
	s.send("purchase", s.Now(), "1", "2")
	_, err := s.Forget(ctx, []string{"2"})
	same(t, "asked", errors.Is(err, people.ErrWhichDataset), true)
	wantRefusal(t, err, first, second)

	same(t, "warned", len(s.forget("a@example.com").Warnings), 1)
	same(t, "events", s.eventCount(), 2)
	_, err = s.Erase(ctx, app.ErasureRequest{Naming: people.Naming{Typed: []string{"2"}}, DatasetID: first})
	noError(t, err)
	same(t, "left", []any{s.remaining(first), len(s.remaining(second)), s.eventCount()}, []any{[]string{"3"}, shopSize, 1})
	s.wantSuppressed(test)
}

func TestAnErasureAsksWhenAFilesColumnsDisagree(t *testing.T) {
	s, ctx := newShop(t), t.Context()
	dataset := s.upload("customer_id,email\n1,a@example.com\n2,b@example.com\n3,c@example.com\n4,d@example.com")
	const tickets = "id,email\n1,b@example.com"
	for _, text := range []string{tickets, "id,email\n1,unknown@example.com", "customer_id,email\n1,b@example.com"} {
		_, err := s.Erase(ctx, app.ErasureRequest{Naming: s.naming(text)})
		wantRefusal(t, err, "columns disagree")
	}
	byAddress, err := s.People.ReadList(ctx, apptest.CSV(tickets), tablefile.Options{}, "email")
	noError(t, err)
	for _, named := range []people.Naming{{File: byAddress}, s.naming("id,email\n3,c@example.com\n9041,d@example.com")} {
		_, err = s.Erase(ctx, app.ErasureRequest{Naming: named})
		noError(t, err)
	}
	same(t, "left", s.remaining(dataset), []string{"1"})
	same(t, "a number with a comma", s.forget("1,234").NotFound, []string{"1,234"})
}

func TestTheErasedAreNotMailedAgain(t *testing.T) {
	s := newShop(t)
	first := s.test(plainShop())
	s.forget("c1", "c2", "p3@example.com", "c4")
	same(t, "in the running test", s.lookUp(first, "c1").Reason, randomize.Unknown)
	s.remove("c4")
	next := s.test(plainShop("", "", "renumbered,p2@example.com,all", "c3,moved@example.com,all"))
	s.wantSuppressed(next, "c1", "renumbered", "c3")
}

func TestEventsArriveWhileCustomersAreErased(t *testing.T) {
	s, ctx := newShop(t), t.Context()
	s.upload(plainShop())
	const erasures = 4
	done := make(chan error)
	for i := range erasures {
		go func() {
			_, err := s.Forget(ctx, []string{fmt.Sprint("c", i)})
			done <- err
		}()
	}
	sent := 0
	for finished := 0; finished < erasures; {
		select {
		case err := <-done:
			noError(t, err)
			finished++
		default:
			s.send("unsubscribe", s.Now(), fmt.Sprint("stranger", sent))
			sent++
		}
	}
	count, err := (&shop{Service: s.Replica(t), t: t}).People.Count(ctx)
	noError(t, err)
	same(t, "events and refusals", []int{s.eventCount(), count.Unmatched, count.Erased}, []int{sent, sent, erasures})
}
