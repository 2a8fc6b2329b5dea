package eventfile

import (
	"context"
	"math"
	"time"

	"seglift/table/notation"
	"seglift/table/tablefile"
)

// newestOrder finds a file's [event.Event.Newest] in a pass of its own, since the first batch must already carry it.
func (r *reader) newestOrder(ctx context.Context, f *tablefile.File) (newest int64, err error) {
	amount := r.AmountField()
	if r.Alone || amount == nil || r.Order == nil {
		return 0, nil // there is nothing that the file could restate
	}
	// One mistyped year must not put a file beyond correction. A day's grace covers a time written in any zone.
	limit := int64(math.MaxInt64)
	if !r.Now.IsZero() {
		limit = r.Now.Add(24 * time.Hour).UnixMicro()
	}
	ofBlocks, err := tablefile.Scan(ctx, f, []*tablefile.Field{r.Time, amount}, func(block *tablefile.Block) (newest int64, err error) {
		times := make([]notation.Time, block.Len())
		block.Times(r.Time, times)
		for row, when := range times {
			if when.Micros > newest && when.Micros <= limit && !block.Missing(amount, row) {
				newest = when.Micros
			}
		}
		return newest, nil
	})
	for _, micros := range ofBlocks {
		newest = max(newest, micros)
	}
	return newest, err
}
