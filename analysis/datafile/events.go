package datafile

import (
	"context"

	"seglift/analysis/event"
	"seglift/analysis/event/eventfile"
	"seglift/analysis/outcome"
	"seglift/table"
	"seglift/table/tablefile"
)

// AddEvents gives a collector a file of events, reading no more of a row than its time if that is out of reach.
// It refuses a file whose ids match nobody, and the collector is then of no further use.
func AddEvents(ctx context.Context, c *outcome.Collector, f *tablefile.File, s eventfile.Source) (table.Report, error) {
	feed := c.NewFeed()
	s.Reach, s.Beyond = feed.Reach, feed.PassOver
	report, err := eventfile.Read(ctx, f, s, feed.Add)
	if err != nil {
		return report, err
	}
	return report, feed.Finish(f.Name)
}

// AddTriggers gives a gate a file of events. What is wrong with its rows is reported when [AddEvents] reads them.
func AddTriggers(ctx context.Context, g *outcome.Gate, f *tablefile.File, s eventfile.Source) error {
	s.Reach, s.Beyond = g.Reach, func(int, event.Time) {}
	s.Alone = true // which export is the newest does not matter here
	_, err := eventfile.Read(ctx, f, s, func(b *event.Batch) error {
		g.Add(b)
		return nil
	})
	return err
}

// AddRecipients gives a collector a list of those who were sent one campaign, as [AddEvents] does a log.
func AddRecipients(ctx context.Context, c *outcome.Collector, f *tablefile.File, campaign string, s eventfile.Source) (table.Report, error) {
	feed := c.NewFeed()
	report, err := eventfile.ReadRecipients(ctx, f, campaign, s, feed.Add)
	if err != nil {
		return report, err
	}
	return report, feed.Finish(f.Name)
}
