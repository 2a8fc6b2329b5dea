package people_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"seglift/internal/delivery"
	"seglift/internal/sendlist"
	"seglift/randomize"
)

// actors is how many of the shop's customers do things. The others keep its files related.
const actors = 6

// story is a shop beside a plain account of who has said no.
type story struct {
	*shop
	tests []string
	// addresses lists each actor's, the current one last. Those of an erased actor start over.
	addresses [actors][]string
	// refusals holds, for each actor, the uploads of events in which they said no, or "" for a no that cannot be taken back.
	refusals [actors][]string
	erased   [actors]bool
	datasets []string // that no test uses
	uploads  []string
}

func (s *story) key(t *rapid.T, actor int) string {
	return rapid.SampledFrom(append([]string{fmt.Sprint("c", actor)}, s.addresses[actor]...)).Draw(t, "key")
}

// export uploads the customers as they are now, of whom one may have withdrawn consent.
func (s *story) export(refuser int) string {
	var lines []string
	for actor, addresses := range s.addresses {
		lines = append(lines, fmt.Sprintf("c%d,%s,all,%t", actor, addresses[len(addresses)-1], actor != refuser))
	}
	if refuser >= 0 {
		s.refusals[refuser] = append(s.refusals[refuser], "")
	}
	s.erased = [actors]bool{}
	return s.upload(file(withConsent, consenting, lines...))
}

func (s *story) step(t *rapid.T) {
	actor := rapid.IntRange(0, actors-1).Draw(t, "actor")
	kinds := []string{"export", "move", "identify", "type", "list", "event", "event file", "take back", "remove", "erase", "delete", "test"}
	kind := rapid.SampledFrom(kinds).Draw(t, "step")
	if s.erased[actor] { // nothing links their id to an address until they are exported again
		kind = "export"
	}
	refuse := func(source string) { s.refusals[actor] = append(s.refusals[actor], source) }
	switch kind {
	case "export":
		s.datasets = append(s.datasets, s.export(rapid.SampledFrom([]int{-1, actor}).Draw(t, "refuser")))
	case "move":
		s.addresses[actor] = append(s.addresses[actor], fmt.Sprintf("moved%d-%d@example.com", actor, len(s.addresses[actor])))
		s.identify(fmt.Sprint("c", actor), s.addresses[actor][len(s.addresses[actor])-1])
		s.datasets = append(s.datasets, s.export(-1))
	case "identify":
		address := fmt.Sprintf("second%d-%d@example.com", actor, len(s.addresses[actor]))
		s.addresses[actor] = slices.Insert(s.addresses[actor], 0, address)
		s.identify(fmt.Sprint("c", actor), address)
	case "type":
		s.suppress(strings.ToUpper(s.key(t, actor)))
		refuse("")
	case "list":
		s.suppressFile("customer_id\n" + s.key(t, actor))
		refuse("")
	case "event":
		s.send("complaint", s.Now(), s.key(t, actor))
		refuse("")
	case "event file":
		s.uploads = append(s.uploads, s.uploadEvents("unsubscribe", s.key(t, actor)))
		refuse(s.uploads[len(s.uploads)-1])
	case "take back":
		s.takeBack()
	case "remove":
		s.remove(s.key(t, actor))
		s.refusals[actor] = nil
	case "erase":
		s.forget(s.key(t, actor))
		s.addresses[actor], s.erased[actor] = s.addresses[actor][len(s.addresses[actor])-1:], true
		s.identify(fmt.Sprint("c", actor), s.addresses[actor][0])
		refuse("")
	case "delete":
		if len(s.datasets) > 1 {
			noError(s.t, s.Customers.Delete(s.t.Context(), s.datasets[0]))
			s.datasets = s.datasets[1:]
		}
	case "test":
		s.tests = append(s.tests, s.register(s.freeze(s.export(-1))))
	}
}

func (s *story) takeBack() {
	if len(s.uploads) == 0 {
		return
	}
	noError(s.t, s.Events.DeleteFile(s.t.Context(), s.uploads[0]))
	for actor := range s.refusals {
		s.refusals[actor] = slices.DeleteFunc(s.refusals[actor], func(source string) bool { return source == s.uploads[0] })
	}
	s.uploads = s.uploads[1:]
}

// check also wants everyone else in the first test to be free, so that suppressing everybody would not pass.
func (s *story) check(t *rapid.T, at *shop) {
	for i, test := range s.tests {
		listed := at.listed(test, delivery.SendListOptions{Format: sendlist.Mailchimp})
		for actor, refusals := range s.refusals {
			id := fmt.Sprint("c", actor)
			answer := at.lookUp(test, id)
			keys := append([]string{id}, s.addresses[actor]...)
			isListed := slices.ContainsFunc(keys, func(key string) bool { return slices.Contains(listed, key) })
			if len(refusals) > 0 && (answer.Send || isListed) {
				t.Fatalf("%s said no, but in test %d is listed (%t) or gets %+v", id, i, isListed, answer)
			}
			if len(refusals) == 0 && i == 0 && answer.Reason == randomize.Suppressed {
				t.Fatalf("%s has no refusal, but is suppressed", id)
			}
		}
	}
}

// stop frees a shop before its test ends, since one test opens a great many.
func (s *shop) stop() {
	s.Close()
	_ = s.DB.Close()
}

func TestNobodyWhoSaidNoIsEverSentAnything(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(rt *rapid.T) {
		s := &story{shop: openShop(t)}
		defer s.stop()
		for actor := range s.addresses {
			s.addresses[actor] = []string{fmt.Sprintf("p%d@example.com", actor)}
		}
		s.tests = []string{s.register(s.freeze(s.export(-1)))}
		for range rapid.IntRange(1, 12).Draw(rt, "steps") {
			s.step(rt)
			s.check(rt, s.shop)
		}
		restarted := &shop{Service: s.Replica(t), t: t}
		defer restarted.stop()
		s.check(rt, restarted)
	})
}
