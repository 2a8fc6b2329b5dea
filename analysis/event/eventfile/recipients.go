package eventfile

import (
	"context"

	"seglift/analysis/event"
	"seglift/table"
	"seglift/table/contactfile"
	"seglift/table/tablefile"
	"seglift/table/vocabulary"
)

// sendTimeNames head the column in which a list of recipients says when each was sent to.
var sendTimeNames = []string{
	"sent_at", "sent_on", "sent_date", "sent_time", "send_date", "send_time", "date_sent", "delivered_at", "timestamp",
}

// ReadRecipients reads a plain list of customers, with or without a header, as the send log of one campaign.
// The sends are [event.Undated], unless the list has their times. It calls each as [Read] does.
func ReadRecipients(
	ctx context.Context, f *tablefile.File, campaign string, s Source, each func(*event.Batch) error,
) (table.Report, error) {
	send := event.Event{
		Name: event.Sent, Time: event.Time{Kind: event.Undated}, Value: event.NoValue(),
		Campaign: campaign, Experiment: s.Experiment, Load: s.Load, Route: event.ViaFile,
	}
	if s.Columns.Time != "" || f.Find(sendTimeNames...) != nil {
		return readTimedRecipients(ctx, f, send, s, each)
	}
	const batchRows = 1 << 16
	ids, report, err := contactfile.ReadIDs(ctx, f, s.Columns.ID)
	if err != nil {
		return report, err
	}
	var batch event.Batch
	for lo := 0; lo < ids.Len() && err == nil; lo += batchRows {
		batch.Reset()
		for row := lo; row < min(lo+batchRows, ids.Len()); row++ {
			send.Customer = ids.At(row)
			batch.AppendNormal(&send)
		}
		err = each(&batch)
	}
	return report, err
}

// readTimedRecipients gives each row's customer a copy of send, at the row's time. A row without one was not sent to.
func readTimedRecipients(
	ctx context.Context, f *tablefile.File, send event.Event, s Source, each func(*event.Batch) error,
) (table.Report, error) {
	id, err := f.Require(s.Columns.ID, vocabulary.IDNames...)
	if err != nil {
		return table.Report{}, err
	}
	sentAt, err := f.Require(s.Columns.Time, sendTimeNames...)
	if err != nil {
		return table.Report{}, err
	}
	type skipped struct{ rows, nameless, unsent int }
	blocks, err := tablefile.Scan(ctx, f, []*tablefile.Field{id, sentAt}, func(b *tablefile.Block) (skipped, error) {
		counted, send := skipped{rows: b.Len()}, send
		var ids table.Strings
		if err := b.IDs(id, &ids); err != nil {
			return counted, err
		}
		var batch event.Batch
		for row := range b.Len() {
			switch {
			case ids.At(row) == "":
				counted.nameless++
			case b.Missing(sentAt, row):
				counted.unsent++
			default:
				written, err := b.Time(sentAt, row)
				if err != nil {
					return counted, err
				}
				send.Customer, send.Time = ids.At(row), event.TimeOf(written, f.NamedZone())
				batch.AppendNormal(&send)
			}
		}
		if batch.Len() == 0 {
			return counted, nil
		}
		return counted, each(&batch)
	})
	var total skipped
	for _, block := range blocks {
		total = skipped{total.rows + block.rows, total.nameless + block.nameless, total.unsent + block.unsent}
	}
	switch {
	case err == nil && total.rows == 0:
		err = f.NoRows()
	case err == nil && total.unsent > 0 && total.unsent+total.nameless == total.rows:
		err = f.Errorf(sentAt, 0, "no row has a time of sending; fill the column in, or remove it")
	}
	report := f.Report(total.rows)
	report.Skip("with no customer id", total.nameless)
	report.Skip("with no time of sending", total.unsent)
	return report, err
}
