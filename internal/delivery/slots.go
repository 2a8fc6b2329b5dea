package delivery

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/internal/sendlist"
	"seglift/internal/serving"
)

// SlotAssignment is what a slot tells a campaign tool about one customer.
type SlotAssignment = serving.SlotAssignment

// Send names one send of a slot.
type Send struct {
	Slot string
	// At is the time of a coming send. The zero value means now.
	At time.Time
}

// lateSend is how long after its planned time a send may still be asked about. It gets the present answers.
const lateSend = 24 * time.Hour

func (s *Service) timeOf(send Send) (time.Time, error) {
	at := s.orNow(send.At)
	if !send.At.IsZero() && at.Sub(send.At) > lateSend {
		return at, problem.Fieldf("at", "is in the past, and a slot keeps no earlier answers; give the time of a coming send, or leave it out")
	}
	return at, nil
}

// LookUpInSlot answers for any customer, known or not. It fails when it cannot be sure that the answer is current.
func (s *Service) LookUpInSlot(ctx context.Context, send Send, customerID string) (SlotAssignment, error) {
	slot, err := s.recentSlot(ctx, send)
	if err != nil {
		return SlotAssignment{}, err
	}
	return slot.LookUp(customerID), nil
}

// LookUpManyInSlot answers for up to [MaxLookups] customers, in their order.
func (s *Service) LookUpManyInSlot(ctx context.Context, send Send, customerIDs []string) ([]SlotAssignment, error) {
	slot, err := s.recentSlot(ctx, send)
	if err != nil {
		return nil, err
	}
	return lookUpEach(customerIDs, slot.LookUp)
}

func (s *Service) recentSlot(ctx context.Context, send Send) (*serving.Slot, error) {
	at, err := s.timeOf(send)
	if err != nil {
		return nil, err
	}
	p, epoch, err := s.phaseAt(ctx, send.Slot, at)
	if err != nil {
		return nil, err
	}
	return s.slots.Get(ctx, p, epoch)
}

func (s *Service) buildSlot(ctx context.Context, p phase) (*serving.Slot, error) {
	l, err := s.lineup(ctx, p.of, s.orNow(time.UnixMicro(p.since)))
	if err != nil {
		return nil, err
	}
	return s.slot(ctx, l)
}

func (s *Service) lineupOf(ctx context.Context, send Send) (*lineup, error) {
	at, err := s.timeOf(send)
	if err != nil {
		return nil, err
	}
	return s.lineup(ctx, send.Slot, at)
}

// fileStem names a send's downloads by its day, in the slot's time zone.
func (s *Service) fileStem(send Send, l *lineup) string {
	return l.slot + " " + s.orNow(send.At).In(l.usual.Location()).Format(time.DateOnly)
}

// ExportSlot prepares a download of every answer, and reads no customers until it is written.
func (s *Service) ExportSlot(ctx context.Context, send Send) (*Export, error) {
	// The version is read before the contents, so that it can never be the newer of the two.
	people, err := s.people.Version(ctx)
	if err != nil {
		return nil, err
	}
	l, err := s.lineupOf(ctx, send)
	if err != nil {
		return nil, err
	}
	if err := l.requireNoFlow(); err != nil {
		return nil, err
	}
	return &Export{Name: s.fileStem(send, l), Version: digest(fmt.Sprint(l, people, l.holdout.Number)), Write: func(w io.Writer) error {
		slot, err := s.slot(ctx, l)
		if err != nil {
			return err
		}
		return slot.WriteCSV(w)
	}}, nil
}

// SlotSendLists returns one or more files for each campaign, of exactly those whom the slot's lookup would say to send it.
func (s *Service) SlotSendLists(ctx context.Context, send Send, options SendListOptions) (*SendLists, error) {
	l, err := s.lineupOf(ctx, send)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(l.requireNoFlow(), s.checkSlotOptions(ctx, l, options)); err != nil {
		return nil, err
	}
	slot, err := s.slot(ctx, l)
	if err != nil {
		return nil, err
	}
	mailing := sendlist.Mailing{IDs: slot.IDs, Campaign: slot.Campaigns(), PreferIDs: options.EmailColumn == ""}
	mailing.Emails, mailing.Numbered = slot.Addresses()
	lists, err := split(mailing, options.Format, s.fileStem(send, l))
	if err == nil && l.next != nil && send.At.IsZero() {
		lists.Report.Warnings = append(lists.Report.Warnings, problem.Warningf("test_ahead",
			"These lists are for a send before %s, when %s starts. For a later one, ask for the lists at its time.",
			human.Time(l.next.Protocol.WindowOf(0).Start), l.next.Run().Title()))
	}
	return lists, err
}

func (s *Service) checkSlotOptions(ctx context.Context, l *lineup, options SendListOptions) error {
	if options.Wave != 0 {
		return problem.Fieldf("wave", "is not for a slot, whose lists have whichever waves are out at the time of the send")
	}
	records, err := s.slotRecords(ctx, l.slot)
	for _, r := range slices.Backward(records) {
		err = s.checkEmailColumn(ctx, r.Run(), options.EmailColumn)
		if problem.KindOf(err) != problem.Invalid {
			break
		}
	}
	return err
}
