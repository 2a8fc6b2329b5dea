package storage

import (
	"context"

	"seglift/base/problem"
)

// ErrStaleRehearsal is for an erasure's work to return when what it has found out no longer holds.
var ErrStaleRehearsal = problem.Unavailable.Errorf("customers were uploaded while the erasure was being prepared; try again")

// rehearsal is what an erasure has worked out before its transaction.
type rehearsal struct {
	scenes map[string]*scene
	// playing is false while nothing is written yet.
	playing bool
	current *scene
}

// scene is the result of one piece of work, and the rewrites that it asked for.
type scene struct {
	result   any
	rewrites []func(ctx context.Context) error
}

type rehearsalKey struct{}

func rehearsalIn(ctx context.Context) *rehearsal {
	r, _ := ctx.Value(rehearsalKey{}).(*rehearsal)
	return r
}

// isRehearsing reports whether writes are to have no effect.
func isRehearsing(ctx context.Context) bool {
	r := rehearsalIn(ctx)
	return r != nil && !r.playing
}

// Rehearse runs an erasure's work and changes nothing, which shows what it would do.
func (db *DB) Rehearse(ctx context.Context, work func(ctx context.Context) error) error {
	return work(context.WithValue(ctx, rehearsalKey{}, &rehearsal{scenes: map[string]*scene{}}))
}

// Rehearsed runs the slow part of an erasure's work before its transaction, where other writes need not wait for it.
// In the transaction, the call with the same key only writes the chunks that work rewrote, and returns its result.
// So work must read nothing that can change, and write nothing but chunks. Calls may nest.
func Rehearsed[Result any](ctx context.Context, key string, work func(ctx context.Context) (Result, error)) (Result, error) {
	r := rehearsalIn(ctx)
	if r == nil || r.current != nil || r.playing && r.scenes[key] == nil {
		return work(ctx)
	}
	if r.playing {
		for _, rewrite := range r.scenes[key].rewrites {
			if err := rewrite(ctx); err != nil {
				return r.scenes[key].result.(Result), err
			}
		}
		return r.scenes[key].result.(Result), nil
	}
	r.current = &scene{}
	result, err := work(ctx)
	r.current.result = result
	r.scenes[key], r.current = r.current, nil
	return result, err
}

// rewrite changes published chunks, or while rehearsing keeps the change for later.
func rewrite(ctx context.Context, change func(ctx context.Context) error) error {
	if !isRehearsing(ctx) {
		return change(ctx)
	}
	if current := rehearsalIn(ctx).current; current != nil {
		current.rewrites = append(current.rewrites, change)
	}
	return nil
}
