package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design"
	"seglift/internal/report/terminal"
	"seglift/internal/sendlist"
	"seglift/randomize"
	"seglift/randomize/listing"
	"seglift/table"
	"seglift/table/notation"
)

func assignCommand() *cobra.Command {
	var (
		seed, listFolder, listFormat string
		wave                         int
	)
	cmd := &cobra.Command{
		Use:   "assign PLAN SEGMENTS --seed TEXT",
		Short: "Split each segment into arms, at random",
		Long: `Reads a file of customer_id,segment and prints customer_id,segment,arm. The same plan, customers
and seed always give the same arms, in exactly the planned shares. Choose the seed once, before
looking at a split, and keep it with the plan. In a triggered test, each arm is a draw of its own, so
customers can be added later, newcomers too, and nobody's arm changes.

Customers who are left out have no arm. When the arm alone does not say what to send, the columns
campaign, send and reason follow. Those marked as not consenting, in either file, are suppressed.
A Mailchimp or Klaviyo list needs e-mail addresses: as the ids, or in an email column of either file.`,
		Example: `  seglift assign plan.yaml out/segments.csv --seed spring-7f3a > assignments.csv
  seglift assign plan.yaml out/segments.csv --seed spring-7f3a --customers customers.csv \
    --suppress unsubscribed.csv --send-lists lists --format klaviyo > assignments.csv`,
		Args: operands("PLAN", "SEGMENTS"),
	}
	cmd.Flags().StringVar(&seed, "seed", "", "any `text`; it decides the split (required)")
	cmd.Flags().IntVar(&wave, "wave", 1, "the wave that is about to be sent; later ones are told not to send")
	cmd.Flags().StringVar(&listFolder, "send-lists", "", "also write each campaign's recipients into this `folder`")
	cmd.Flags().StringVar(&listFormat, "format", "plain", "the shape of the send lists: `plain|mailchimp|klaviyo|customerio`")
	source := addListingFlags(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if seed == "" {
			return problem.Invalid.Errorf("--seed is missing; give any text and keep it with the plan, as in --seed %s", randomize.NewSeed())
		}
		if listFolder == "" && cmd.Flags().Changed("format") {
			return problem.Invalid.Errorf("--format shapes the send lists; name their folder with --send-lists")
		}
		plan, err := design.Load(args[0])
		if err != nil {
			return err
		}
		if wave < 1 || wave > plan.Waves.Count {
			return problem.Invalid.Errorf("--wave must be between 1 and the plan's number of waves, which is %d", plan.Waves.Count)
		}
		protocol := plan.Protocol()
		if protocol.IsTriggered() && listFolder != "" {
			return problem.Invalid.Errorf("a triggered test sends only to those who enter, so it has no send lists yet; " +
				"leave out --send-lists, and give the flow each customer's arm")
		}
		listed, err := source.read(cmd, protocol, args[1])
		if err != nil {
			return err
		}
		printConsent(cmd, listed.ConsentColumns)
		assignments, err := randomize.Split(cmd.Context(), protocol, listed.Customers, seed)
		if err != nil {
			return fmt.Errorf("%s and %s: %w", args[0], args[1], err)
		}
		stage := func(int) randomize.Stage { return randomize.Stage{OpenWaves: wave} }
		if listFolder != "" {
			campaigns := randomize.Campaigns(protocol, listed.Customers, assignments.Placements, stage, wave-1)
			mailing := sendlist.Mailing{IDs: listed.IDs, Emails: listed.Emails, Numbered: listed.Numbered, Campaign: campaigns}
			if err := writeSendLists(cmd, mailing, sendlist.Format(listFormat), waveName(plan, wave), listFolder); err != nil {
				return err
			}
		}
		if armsSuffice(protocol, assignments) {
			stage = nil
		}
		if err := listing.Write(stdout(cmd), protocol, listed.Customers, assignments.Placements, stage); err != nil {
			return err
		}
		return terminal.Tallies(cmd.ErrOrStderr(), plan, assignments.Segments)
	}
	return cmd
}

func printConsent(cmd *cobra.Command, columns []string) {
	if len(columns) == 0 {
		cmd.PrintErrln("No column records consent. If the customer file has one, give --customers and, if need be, --consent-column.")
		return
	}
	cmd.PrintErrf("Consent is read from %s.\n", human.List(notation.QuoteAll(columns), "and"))
}

func waveName(plan *design.Plan, wave int) string {
	if plan.Waves.Count == 1 {
		return plan.Name
	}
	return fmt.Sprintf("%s wave %d", plan.Name, wave)
}

func writeSendLists(cmd *cobra.Command, mailing sendlist.Mailing, format sendlist.Format, name, folder string) error {
	lists, report, err := sendlist.Split(mailing, format, name)
	if err != nil {
		return fmt.Errorf("--format %s: %w", format, err)
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return problem.Invalid.Errorf("--send-lists: %v; choose a folder that can be written to", err)
	}
	printReport(cmd, report)
	for _, list := range lists {
		path := filepath.Join(folder, list.FileName)
		if err := table.WriteFile(path, list.Write); err != nil {
			return err
		}
		cmd.PrintErrf("%s: %s\n", path, human.Quantity(list.Customers, "customer"))
	}
	return nil
}

// armsSuffice reports whether segment and arm alone tell what to send to everyone.
func armsSuffice(p *design.Protocol, assignments *randomize.Assignments) bool {
	return p.Waves.Count == 1 && !slices.ContainsFunc(p.ActionsInUse(), design.Action.OnlyInforms) &&
		!slices.ContainsFunc(assignments.Placements, func(p randomize.Placement) bool { return !p.Enrolled() })
}
