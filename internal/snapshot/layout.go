package snapshot

import (
	"context"
	"fmt"
	"strings"

	"seglift/base/problem"
	"seglift/storage"
)

// Layout is the parts of one kind of blob that follow the same rows. Declaring a part adds it,
// so erasing from a layout reaches every part, also one that is added later.
type Layout struct {
	erasers []func(ctx context.Context, db *storage.DB, blob storage.Blob, erasure Erasure) error
}

// Erasure says what to take out of one blob.
type Erasure struct {
	// Rows are those of the erased people, in order.
	Rows []int
	// Redact replaces what a stored message may quote of them.
	Redact *strings.Replacer
}

// RedactWarnings rewrites warnings in place.
func (e Erasure) RedactWarnings(warnings []problem.Warning) {
	for i := range warnings {
		warnings[i].Message = e.Redact.Replace(warnings[i].Message)
	}
}

// Erase takes people out of every part of a blob. Call it inside [storage.DB.Erase].
func (l *Layout) Erase(ctx context.Context, db *storage.DB, blob storage.Blob, erasure Erasure) error {
	_, err := storage.Rehearsed(ctx, fmt.Sprintf("%p %s", l, blob), func(ctx context.Context) (done struct{}, _ error) {
		for _, erase := range l.erasers {
			if err := erase(ctx, db, blob, erasure); err != nil {
				return done, err
			}
		}
		return done, nil
	})
	return err
}
