package delivery

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/internal/experiments"
	"seglift/internal/sendlist"
	"seglift/table"
)

// Export is a download of all assignments.
type Export struct {
	// Name says what it is of.
	Name string
	// Version changes whenever the contents do, and is the same on every replica.
	Version string
	// Write streams the CSV.
	Write func(w io.Writer) error
}

// ExportAssignments prepares a download, and reads no customers until it is written.
func (s *Service) ExportAssignments(ctx context.Context, runID string) (*Export, error) {
	// The version is read before the contents, so that it can never be the newer of the two.
	people, err := s.people.Version(ctx)
	if err != nil {
		return nil, err
	}
	r, err := s.release(ctx, runID)
	if err != nil {
		return nil, err
	}
	entered, err := s.experiments.EntrantsVersion(ctx, r.Test)
	if err != nil {
		return nil, err
	}
	state := fmt.Sprint(r.Run, people, entered, r.Test.Cancellation != nil, r.waves, r.isOngoing, r.rivals, r.holdout.Number, r.Test.Stopped())
	return &Export{Name: r.name(), Version: digest(state), Write: func(w io.Writer) error {
		sheet, err := s.sheet(ctx, r)
		if err != nil {
			return err
		}
		households, err := s.experiments.Households(ctx, r.Run)
		if err != nil {
			return err
		}
		if !r.Protocol.IsTriggered() {
			return sheet.WriteCSV(w, households)
		}
		entrants, err := s.experiments.Entrants(ctx, r.Test)
		if err != nil {
			return err
		}
		return sheet.WriteEntrants(w, entrants, households)
	}}, nil
}

func digest(state string) string { return fmt.Sprintf("%.12x", sha256.Sum256([]byte(state))) }

func (r *release) name() string {
	if r.IsRollout() {
		return r.Test.Plan.Name + " roll-out"
	}
	return r.Test.Plan.Name
}

// SendListOptions say how to make send lists.
type SendListOptions struct {
	Format sendlist.Format
	// EmailColumn has a tool that takes one identifier get the address. It can name only the column that has that role.
	EmailColumn string
	// Wave counts from 1. The default is the latest that has been released.
	Wave int
}

// SendLists are one or more files for each campaign.
type SendLists struct {
	// Name says what they are for, as their files' names do.
	Name   string
	Lists  []sendlist.List
	Report table.Report
}

func split(mailing sendlist.Mailing, format sendlist.Format, name string) (*SendLists, error) {
	lists, report, err := sendlist.Split(mailing, format, name)
	return &SendLists{name, lists, report}, err
}

// SendLists returns the lists of exactly those whom a lookup would say to send each campaign.
func (s *Service) SendLists(ctx context.Context, runID string, options SendListOptions) (*SendLists, error) {
	r, err := s.release(ctx, runID)
	if err != nil {
		return nil, err
	}
	if err := r.Test.Require(experiments.Registered, experiments.Closed); err != nil {
		return nil, err
	}
	wave, name := cmp.Or(options.Wave, r.waves), r.name()
	switch waves := r.Protocol.Waves.Count; {
	case wave < 1 || wave > waves:
		return nil, problem.Fieldf("wave", "must be from 1 to %d", waves)
	case wave > r.waves:
		return nil, problem.Conflict.Errorf("wave %d is released on %s, unless a look stops it; download it then",
			wave, human.Time(r.Protocol.WindowOf(wave-1).Start))
	case waves > 1:
		name = fmt.Sprint(name, " wave ", wave)
	}
	if err := s.checkEmailColumn(ctx, r.Run, options.EmailColumn); err != nil {
		return nil, err
	}
	sheet, err := s.sheet(ctx, r)
	if err != nil {
		return nil, err
	}
	if r.Protocol.IsTriggered() {
		entrants, err := s.experiments.Entrants(ctx, r.Test)
		if err != nil {
			return nil, err
		}
		mailing := entrantsMailing(sheet, entrants)
		mailing.PreferIDs = options.EmailColumn == ""
		return split(mailing, options.Format, name)
	}
	return split(sendlist.Mailing{
		IDs: sheet.Customers.IDs, Emails: sheet.People.Addresses(), Campaign: sheet.Campaigns(wave - 1),
		Numbered: sheet.People.IsNumbered(), PreferIDs: options.EmailColumn == "",
	}, options.Format, name)
}

// checkEmailColumn tells whoever asks nothing about the customer file, not even whether it has such a column.
func (s *Service) checkEmailColumn(ctx context.Context, run *experiments.Run, asked string) error {
	if asked == "" {
		return nil
	}
	column, err := s.experiments.AddressColumn(ctx, run)
	if err != nil || column != "" && table.Key(column) == table.Key(asked) {
		return err
	}
	return problem.Fieldf("email_column", "is not the customer file's column of addresses; leave it out, "+
		"or first give that column the role of address in the dataset")
}
