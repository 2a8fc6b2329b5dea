package delivery

import (
	"context"

	"seglift/analysis/outcome"
	"seglift/base/problem"
	"seglift/design"
	"seglift/internal/experiments"
	"seglift/internal/holdout"
	"seglift/internal/people"
	"seglift/internal/sendlist"
	"seglift/internal/serving"
	"seglift/randomize"
	"seglift/table"
	"seglift/table/vocabulary"
)

// maxKeyBytes bounds an id or an address, as in a file.
const maxKeyBytes = 1000

// Admission is what a flow is told about a customer who has reached it.
type Admission struct {
	Assignment
	Recorded bool `json:"recorded" doc:"Whether the trigger was stored: entries are open, and the customer has an arm and may be contacted."`
}

// Enter records a customer's trigger now, durably, and answers as a lookup does. Only their first trigger counts. The address may be blank.
// Before the test and after its last window everyone gets the control, so a flow can stay wired to this call.
func (s *Service) Enter(ctx context.Context, testID, customerID, address string) (Admission, error) {
	id, address := table.ID(customerID), table.ID(address)
	switch {
	case id == "" || len(id) > maxKeyBytes:
		return Admission{}, problem.Fieldf("customer_id", "must be the customer's id, of at most %d bytes", maxKeyBytes)
	case address != "" && (!vocabulary.IsAddress(address) || len(address) > maxKeyBytes):
		return Admission{}, problem.Fieldf("email", "is not an e-mail address; give the customer's, or leave it out")
	}
	sheet, err := s.recentSheet(ctx, testID)
	if err != nil {
		return Admission{}, err
	}
	protocol, now := sheet.Protocol, s.db.Now()
	if !protocol.IsTriggered() {
		return Admission{}, problem.Conflict.Errorf("%q has no trigger, so nobody enters it; look its customers up instead", protocol.Plan.Name)
	}
	answer := Admission{Assignment: sheet.LookUp(id)}
	hasArm := answer.Reason == randomize.Enrolled || answer.Reason == randomize.Holdout
	switch {
	case (hasArm || answer.Send) && sheet.People.Bars(address):
		answer.Campaign, answer.Send, answer.Reason = "", false, randomize.Suppressed
		if answer.Segment == design.Newcomers { // no trigger is stored, and a later lookup has only the id
			return answer, s.people.LinkRefusers(ctx, []people.Link{{CustomerID: id, Address: address}})
		}
	case hasArm && !protocol.Period().Contains(now):
		answer.Instruction = randomize.Instruct(protocol, -1, randomize.LeftOut(randomize.NotSampled), randomize.Stage{})
	case hasArm && protocol.Entries().Contains(now):
		answer.Recorded = true
		return answer, s.experiments.Enter(ctx, testID, id, address, now)
	}
	return answer, nil
}

// door returns what a run's sheet needs to answer for newcomers, or nil if the run is not triggered.
func (s *Service) door(ctx context.Context, run *experiments.Run, withheld holdout.Period) (*serving.Door, error) {
	if !run.Protocol.IsTriggered() {
		return nil, nil
	}
	door, err := s.experiments.Door(ctx, run.Test)
	if err != nil {
		return nil, err
	}
	isWithheld, err := s.holdout.Membership(ctx, withheld)
	return &serving.Door{Aliases: door.Aliases, Place: door.Place, IsWithheld: isWithheld}, err
}

// openDoors lets a slot answer for people who are in none of its lists: by a running flow's arms or,
// if the slot's usual test takes newcomers, with the generic campaign.
func (s *Service) openDoors(ctx context.Context, l *lineup, slot *serving.Slot) (err error) {
	for i, test := range l.running {
		if slot.Running[i].Door, err = s.door(ctx, test.Run, l.holdout); err != nil {
			return err
		}
	}
	if !l.usual.IsTriggered() || !namesNewcomers(l.usual) {
		return nil
	}
	door := &serving.Door{Place: func(string) randomize.Placement { return randomize.LeftOut(randomize.NotSampled) }}
	if door.IsWithheld, err = s.holdout.Membership(ctx, l.holdout); err != nil {
		return err
	}
	slot.Newcomers = &serving.Sheet{Protocol: l.usual, Door: door}
	slot.Newcomers.People, err = s.people.Group(ctx)
	return err
}

// namesNewcomers reports whether a flow has an answer for anyone at all, be it an arm or the generic campaign.
func namesNewcomers(p *design.Protocol) bool {
	return p.TakesNewcomers() || p.LeavesOut(design.Newcomers)
}

// requireNoFlow refuses a list of all of a slot's customers while only those who enter a flow are to be sent anything.
func (l *lineup) requireNoFlow() error {
	for _, test := range l.running {
		if test.Protocol.IsTriggered() {
			return problem.Conflict.Errorf("the slot serves %s, which sends only to those who enter; download that test's lists instead",
				test.Title())
		}
	}
	return nil
}

// entrantsMailing is those who have entered a triggered test.
func entrantsMailing(sheet *serving.Sheet, entrants []outcome.Entrant) sendlist.Mailing {
	ids, addresses, campaigns := new(table.Strings), new(table.Strings), []string{}
	frozen, hasAddresses := sheet.People.Addresses(), false
	for _, e := range entrants {
		answer, address := sheet.Entrant(e), e.Address
		if e.Row != outcome.NoRow && frozen != nil {
			address = frozen.At(int(e.Row))
		}
		if address == "" && vocabulary.IsAddress(answer.CustomerID) {
			address = answer.CustomerID
		}
		if answer.CustomerID != "" {
			ids.Append(answer.CustomerID)
			addresses.Append(address)
			campaigns, hasAddresses = append(campaigns, answer.Campaign), hasAddresses || address != ""
		}
	}
	mailing := sendlist.Mailing{IDs: ids, Campaign: func(row int) string { return campaigns[row] }}
	if hasAddresses {
		mailing.Emails = addresses
	}
	return mailing
}
