package main

import (
	"context"

	"github.com/spf13/cobra"

	"seglift/design"
	"seglift/randomize/listing"
	"seglift/table/tablefile"
)

// listingFlags say who of a segments file is eligible for a test.
type listingFlags struct {
	customers         string
	columns           listing.Columns
	suppress, exclude []string
	options           *tablefile.Options
}

func addListingFlags(cmd *cobra.Command) *listingFlags {
	f, flags := &listingFlags{options: addFileFlags(cmd)}, cmd.Flags()
	flags.StringVar(&f.customers, "customers", "", "take households, consent and e-mail addresses from this customer `file`")
	flags.StringVar(&f.columns.ID, "id", "", "the `column` of customer ids (default: recognised by its header)")
	flags.StringVar(&f.columns.Address, "email-column", "", "the `column` of e-mail addresses (default: recognised by header and contents)")
	flags.StringArrayVar(&f.columns.Consent, "consent-column", nil, "a `column` in which yes means that one may be contacted, or none")
	flags.StringArrayVar(&f.columns.OptOut, "opt-out-column", nil, "a `column` in which yes, a date or a reason means that one may not")
	flags.StringArrayVar(&f.suppress, "suppress", nil, "a `file` of people who must not be contacted; may be repeated")
	flags.StringArrayVar(&f.exclude, "exclude", nil, "a `file` with the assignments of an overlapping test; may be repeated")
	return f
}

func (f *listingFlags) read(cmd *cobra.Command, plan *design.Protocol, path string) (*listing.Listing, error) {
	options := *f.options
	if f.customers != "" {
		options = options.WithoutLayout()
	}
	segments, err := tablefile.Open(path, options)
	if err != nil {
		return nil, err
	}
	defer segments.Close()
	var details *tablefile.File
	if f.customers != "" {
		if details, err = tablefile.Open(f.customers, *f.options); err != nil {
			return nil, err
		}
		defer details.Close()
	}
	listed, err := listing.Read(cmd.Context(), plan, segments, details, f.columns)
	if err != nil {
		return nil, err
	}
	if err := f.readLists(cmd.Context(), f.suppress, listed.Suppress); err != nil {
		return nil, err
	}
	if err := f.readLists(cmd.Context(), f.exclude, listed.Exclude); err != nil {
		return nil, err
	}
	for _, report := range listed.Reports {
		printReport(cmd, report)
	}
	return listed, nil
}

func (f *listingFlags) readLists(ctx context.Context, paths []string, read func(context.Context, *tablefile.File) error) error {
	for _, path := range paths {
		list, err := tablefile.Open(path, f.options.WithoutLayout())
		if err != nil {
			return err
		}
		err = read(ctx, list)
		list.Close()
		if err != nil {
			return err
		}
	}
	return nil
}
