package people

import (
	"context"
	"strings"

	"seglift/internal/people/directory"
	"seglift/internal/snapshot"
)

// Group is the customers of a test or a roll-out, by row. It is safe for concurrent use.
type Group struct {
	directory.Span
	register *register
}

// Group returns the rows of some files, one file after another. It is cheap while no file has changed.
func (s *Service) Group(ctx context.Context, fileIDs ...string) (*Group, error) {
	r, err := s.register(ctx, fileIDs...)
	if err != nil {
		return nil, err
	}
	return &Group{r.Span(fileIDs), r}, nil
}

// IsSuppressed reports whether a row's customer must not be contacted.
func (g *Group) IsSuppressed(row int) bool {
	p := g.At(row)
	g.register.mu.RLock()
	defer g.register.mu.RUnlock()
	return g.register.barsRow(p.File, p.Row)
}

// Suppressed is [Group.IsSuppressed] for every row.
func (g *Group) Suppressed() []bool {
	marks := make([]bool, g.Len())
	g.register.mu.RLock()
	defer g.register.mu.RUnlock()
	for row, p := range g.All() {
		marks[row] = g.register.barsRow(p.File, p.Row)
	}
	return marks
}

// sharersMemo is keyed by the files' ids.
var sharersMemo = snapshot.NewMemo[string, Version](func(sharers []directory.Sharer) int { return 64 * len(sharers) })

// Sharers returns the sharers among the rows of some files, one file after another. The result is shared: do not change it.
func (s *Service) Sharers(ctx context.Context, fileIDs ...string) ([]directory.Sharer, error) {
	version, err := s.Version(ctx)
	if err != nil {
		return nil, err
	}
	return sharersMemo.Get(ctx, s.store, strings.Join(fileIDs, " "), version.OfFiles(), func(ctx context.Context) ([]directory.Sharer, error) {
		group, err := s.Group(ctx, fileIDs...)
		if err != nil {
			return nil, err
		}
		return group.Sharers(), nil
	})
}
