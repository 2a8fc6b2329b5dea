package experiments_test

import (
	"testing"
	"time"

	"seglift/internal/app"
	. "seglift/internal/app/shoptest"
	"seglift/internal/delivery"
	"seglift/internal/people"
	"seglift/randomize"
)

func TestANewcomersRefusalByAddressReachesTheirID(t *testing.T) {
	s, ctx := NewShop(t, 100), t.Context()
	id := s.Register(Welcome).ID
	s.Clock.Set(SendAt.Add(time.Hour))
	s.Suppress("earlier@example.com")
	s.Clock.Advance(time.Minute)
	s.AddEventFile("", "customer_id,email,event,timestamp\nearlier,earlier@example.com,signup,"+s.Now().Add(time.Second).Format(time.RFC3339))
	for _, customer := range []string{"later", "willing"} {
		_, err := s.Delivery.Enter(ctx, id, customer, customer+"@example.com")
		NoError(t, err)
	}
	s.Clock.Advance(time.Minute)
	s.Suppress("later@example.com")

	NoError(t, s.Experiments.LinkRefusingEntrants(ctx))
	for customer, refuses := range map[string]bool{"earlier": true, "later": true, "willing": false} {
		Same(t, customer, s.LookUp(id, customer).Reason == randomize.Suppressed, refuses)
		Same(t, customer+" in the slot", s.LookUpInSlot(delivery.Send{Slot: "welcome"}, customer).Reason == randomize.Suppressed, refuses)
	}
	Same(t, "entrants", IdsWhere(s.Assignments(id)), []string{"later", "willing"})
}

func TestANewcomerWhoIsErasedByAddressIsNotSentToByID(t *testing.T) {
	s := NewShop(t, 100)
	id := s.Register(Welcome).ID
	s.Clock.Set(SendAt.Add(time.Hour))
	_, err := s.Delivery.Enter(t.Context(), id, "ann", "ann@example.com")
	NoError(t, err)
	_, err = s.Erase(t.Context(), app.ErasureRequest{Naming: people.Naming{Typed: []string{"ann@example.com"}}})
	NoError(t, err)
	Same(t, "a later lookup", s.LookUp(id, "ann").Reason, randomize.Suppressed)
}
