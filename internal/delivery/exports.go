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
	period, err := s.holdout.Current(ctx)
	if err != nil {
		return nil, err
	}
	state := fmt.Sprint(r.Run, period.Number, people, r.Test.Cancellation != nil, r.waves, r.rivals, r.Test.Stopped())
	return &Export{Version: fmt.Sprintf("%.12x", sha256.Sum256([]byte(state))), Write: func(w io.Writer) error {
		sheet, err := s.sheet(ctx, r)
		if err != nil {
			return err
		}
		households, err := s.experiments.Households(ctx, r.Run)
		if err != nil {
			return err
		}
		return sheet.WriteCSV(w, households)
	}}, nil
}

// SendListOptions say how to make send lists.
type SendListOptions struct {
	Format sendlist.Format
	// EmailColumn has a tool that takes one identifier get the address. It can name only the column that has that role.
	EmailColumn string
	// Wave counts from 1. The default is the latest that has been released.
	Wave int
}

// SendLists returns one or more files for each campaign, of exactly those whom a lookup would say to send it.
func (s *Service) SendLists(ctx context.Context, runID string, options SendListOptions) ([]sendlist.List, table.Report, error) {
	audience, name, err := s.sendListAudience(ctx, runID, options)
	if err != nil {
		return nil, table.Report{}, err
	}
	return sendlist.Split(audience, options.Format, name)
}

func (s *Service) sendListAudience(ctx context.Context, runID string, options SendListOptions) (audience sendlist.Audience, name string, err error) {
	r, err := s.release(ctx, runID)
	if err == nil {
		err = r.Test.Require(experiments.Registered, experiments.Closed)
	}
	if err != nil {
		return audience, "", err
	}
	sheet, err := s.sheet(ctx, r)
	if err != nil {
		return audience, "", err
	}
	wave, name := cmp.Or(options.Wave, r.waves), r.Test.Plan.Name
	switch waves := sheet.Plan.Waves.Count; {
	case wave < 1 || wave > waves:
		return audience, "", problem.Fieldf("wave", "must be from 1 to %d", waves)
	case wave > r.waves:
		return audience, "", problem.Conflict.Errorf("wave %d is released on %s, unless a look stops it; download it then", wave, human.Time(r.Test.Current.WindowOf(wave-1).Start))
	case waves > 1:
		name = fmt.Sprint(name, " wave ", wave)
	case r.IsRollout():
		name += " roll-out"
	}
	if err := s.checkEmailColumn(ctx, r.Run, options.EmailColumn); err != nil {
		return audience, "", err
	}
	return sendlist.Audience{
		IDs: sheet.Customers.IDs, Emails: sheet.People.Addresses(), Campaign: sheet.Campaigns(wave - 1),
		Numbered: sheet.People.IsNumbered(), PreferIDs: options.EmailColumn == "",
	}, name, nil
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
