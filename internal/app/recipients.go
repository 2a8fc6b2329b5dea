package app

import (
	"context"
	"slices"
	"time"

	"seglift/analysis/event"
	"seglift/analysis/event/eventfile"
	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design"
	"seglift/internal/experiments"
	"seglift/table"
	"seglift/table/tablefile"
)

// UploadRecipients stores a plain list of customers as the send log of one campaign of a test or a roll-out.
// It may name them by e-mail address, as a campaign tool's export does.
func (a *App) UploadRecipients(ctx context.Context, upload EventUpload, campaign string) (*EventLoad, error) {
	run, err := a.Experiments.Run(ctx, upload.ExperimentID)
	if err != nil {
		return nil, err
	}
	sent, untimed := timeOfList(run, upload.SentAt, a.Now())
	if untimed != nil && upload.SentAt != "" { // without one, the file may still have the times
		return nil, untimed
	}
	campaigns := run.Test.Protocol.Campaigns()
	known := slices.IndexFunc(campaigns, func(name string) bool { return table.Fold(name) == table.Fold(campaign) })
	if known < 0 {
		return nil, problem.Fieldf("campaign", "name the campaign that these customers were sent: %s", human.List(campaigns, "or"))
	}
	read := func(ctx context.Context, f *tablefile.File, s eventfile.Source, each func(*event.Batch) error) (table.Report, error) {
		group, err := a.Experiments.Group(ctx, run)
		if err != nil {
			return table.Report{}, err
		}
		enrolment, err := a.Experiments.Enrolment(ctx, run)
		if err != nil {
			return table.Report{}, err
		}
		addresses := group.Addresses()
		if addresses == nil || group.IsNumbered() { // stored under a row number, a send would be somebody else's
			addresses = &table.Strings{}
		}
		book := newAddressBook(enrolment, addresses)
		return eventfile.ReadRecipients(ctx, f, campaigns[known], s, func(batch *event.Batch) error {
			byID := &event.Batch{}
			for i := range batch.Len() {
				e := batch.At(i)
				if e.Time.Kind == event.Undated {
					if untimed != nil {
						return untimed
					}
					e.Time = sent
				}
				for _, e.Customer = range book.customersAt(e.Customer) {
					byID.Append(e)
				}
			}
			return each(byID)
		})
	}
	return a.loadEvents(ctx, upload, run.ID, read)
}

// timeOfList returns when a list's recipients were sent to, unless it says so itself. A test has one send, so its lists need no time.
func timeOfList(run *experiments.Run, written string, now time.Time) (event.Time, error) {
	r := run.Test
	if written == "" && !run.IsRollout() {
		return event.Time{Kind: event.Undated}, nil
	}
	if written == "" {
		return event.Time{}, problem.Fieldf("sent_at", "is required, since a roll-out is sent many times; give the date or the time of this send")
	}
	zone := r.Protocol.Location()
	at, err := design.ParseTime(written, zone)
	switch {
	case err != nil:
		return event.Time{}, problem.Fieldf("sent_at", "%v", err)
	case !run.IsRollout():
		return event.ParseTime(written) // a date stays a date, so that the day of the send is not early
	case at.After(now) || !at.AddDate(0, 0, 1).After(r.Rollout.At):
		return event.Time{}, problem.Fieldf("sent_at", "must be between the roll-out's start, on %s, and now", human.Time(r.Rollout.At.In(zone)))
	case at.Before(r.Rollout.At): // the date of its first day
		at = r.Rollout.At
	}
	return event.At(at), nil
}

// addressBook finds customers by their e-mail addresses.
type addressBook struct {
	enrolment experiments.Enrolment
	index     *table.Index
	shared    map[int][]int // by the first row with an address, the others that have it
}

func newAddressBook(enrolment experiments.Enrolment, emails *table.Strings) *addressBook {
	book := &addressBook{enrolment, table.NewIndex(emails), map[int][]int{}}
	for _, repeat := range book.index.Repeats() {
		book.shared[repeat.First] = append(book.shared[repeat.First], repeat.Row)
	}
	return book
}

// customersAt returns the ids of those who read mail sent to a recipient, which may be an id already.
func (b *addressBook) customersAt(recipient string) []string {
	first, isAddress := b.index.Find(recipient)
	if _, isID := b.enrolment.Index.Find(recipient); isID || !isAddress {
		return []string{recipient}
	}
	ids := []string{b.enrolment.IDs.At(first)}
	for _, row := range b.shared[first] {
		ids = append(ids, b.enrolment.IDs.At(row))
	}
	return ids
}
