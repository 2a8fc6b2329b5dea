package people

import (
	"context"
	"strings"

	"seglift/internal/snapshot"
)

// Sharer is a row whose mail goes to an address that someone else has too.
type Sharer struct {
	Row     int
	Address string
}

// sharersMemo goes by the files' ids.
var sharersMemo = snapshot.NewMemo[string, Version](func(sharers []Sharer) int { return 64 * len(sharers) })

// Sharers returns the sharers among the rows of some files, one file after another. The result is shared: do not change it.
func (s *Service) Sharers(ctx context.Context, fileIDs ...string) ([]Sharer, error) {
	version, err := s.Version(ctx)
	if err != nil {
		return nil, err
	}
	return sharersMemo.Get(ctx, s.store, strings.Join(fileIDs, " "), version.OfFiles(), func(ctx context.Context) ([]Sharer, error) {
		group, err := s.Group(ctx, fileIDs...)
		if err != nil {
			return nil, err
		}
		return group.sharers(), nil
	})
}

func (g *Group) sharers() (sharers []Sharer) {
	addresses, rowsWith := g.addressNodes(), make([]int32, len(g.d.nodes))
	for _, address := range addresses {
		if address != none {
			rowsWith[address]++
		}
	}
	for row, address := range addresses {
		if address != none && (rowsWith[address] > 1 || g.d.isShared(address)) {
			sharers = append(sharers, Sharer{row, strings.Clone(g.d.key(address))})
		}
	}
	return sharers
}
