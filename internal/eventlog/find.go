package eventlog

import (
	"context"
	"maps"
	"slices"

	"seglift/analysis/event"
	"seglift/storage"
)

// Find visits every stored event that has a wanted name, once for each file that has it, and opens no other chunks.
// The load has no File if the event came through the API.
func (l *Log) Find(ctx context.Context, wanted func(name string) bool, visit func(*storage.EventLoad, event.Event)) error {
	loads, inbox, err := l.db.Events(ctx)
	if err != nil {
		return err
	}
	mayHave := func(chunk storage.EventContents) bool {
		return len(chunk.Names) >= maxNames || slices.ContainsFunc(slices.Collect(maps.Keys(chunk.Names)), wanted)
	}
	visitRows := func(batch *event.Batch, holders ...holding) {
		labels, codes := batch.Labels()
		isWanted := make([]bool, len(labels))
		for code, label := range labels {
			isWanted[code] = wanted(label.Name)
		}
		for _, holder := range holders {
			for start, end := range holder.rows.runs() {
				for row := start; row < end; row++ {
					if isWanted[codes[row]] {
						visit(holder.file, batch.At(row))
					}
				}
			}
		}
	}
	shared := sharingAmong(loads)
	for i := range loads {
		for seq, chunk := range loads[i].Chunks {
			if !mayHave(chunk) {
				continue
			}
			batch, err := l.read(ctx, &loads[i], seq)
			if err != nil {
				return err
			}
			visitRows(batch, shared.holders(&loads[i], seq, batch.Len())...)
		}
	}
	for _, entry := range inbox {
		if !mayHave(entry.Contents) {
			continue
		}
		batch, err := event.Decode(entry.Data)
		if err != nil {
			return err
		}
		visitRows(batch, holding{&storage.EventLoad{At: l.db.Now()}, allRows(batch.Len())})
	}
	return nil
}
