package segments

import (
	"context"
	"io"
	"slices"

	"seglift/base/problem"
	"seglift/cluster/drift"
	"seglift/internal/snapshot"
	"seglift/storage"
	"seglift/table"
)

// Moves says who moved where between two versions of a list, and whether the segments still suit the later one.
type Moves struct {
	From      Refresh  `json:"from"`
	To        Refresh  `json:"to"`
	Segments  []string `json:"segments"`
	Counts    [][]int  `json:"counts" doc:"Customers in both versions, by their earlier segment and then their later one."`
	Newcomers []int    `json:"newcomers" doc:"Customers in the later version alone, by segment."`
	Leavers   []int    `json:"leavers" doc:"Customers in the earlier version alone, by segment."`

	Drift *drift.Drift `json:"drift" doc:"Of the later version, against the one on which the segments were found."`
}

// absent is the label of someone who is not in a version.
const absent = -1

var movesMemo = snapshot.NewMemo[[2]storage.Blob, snapshot.Fixed](func(m *Moves) int { return 8 * len(m.Segments) * len(m.Segments) })

// Moves compares two versions of a segmentation's family, by their numbers. A zero to stands for the segmentation's own
// version, or the latest if it is the original. A zero from stands for the last one before that which was not taken back.
func (s *Service) Moves(ctx context.Context, id string, from, to int) (*Moves, error) {
	earlier, later, err := s.pair(ctx, id, from, to)
	if err != nil {
		return nil, err
	}
	key := [2]storage.Blob{earlier.BlobID, later.BlobID}
	counted, err := movesMemo.Get(ctx, s.store, key, snapshot.Fixed{}, func(ctx context.Context) (moves *Moves, err error) {
		err = s.store.Bulk(ctx, func(ctx context.Context) error {
			moves, err = s.countMoves(ctx, earlier, later)
			return err
		})
		return moves, err
	})
	if err != nil {
		return nil, err
	}
	moves := *counted
	moves.From, moves.To = refreshView(earlier), refreshView(later)
	return &moves, nil
}

func (s *Service) pair(ctx context.Context, id string, from, to int) (earlier, later *storage.Segmentation, err error) {
	if later, err = s.FrozenSegmentation(ctx, id); err != nil {
		return nil, nil, err
	}
	family, err := s.db.Family(ctx, later.OriginalID())
	if err != nil {
		return nil, nil, err
	}
	if len(family) < 2 {
		return nil, nil, problem.Conflict.Errorf("%s has scored one version only; upload a new version of its list first", later.Name)
	}
	numbered := func(field string, version int) (*storage.Segmentation, error) {
		i := slices.IndexFunc(family, func(member storage.Segmentation) bool { return member.Version == version })
		if i < 0 {
			return nil, problem.Fieldf(field, "%s has not scored version %d; choose another", family[0].Name, version)
		}
		return &family[i], nil
	}
	if to != 0 {
		if later, err = numbered("to", to); err != nil {
			return nil, nil, err
		}
	} else if later.RefreshOf == nil {
		later = new(slices.MaxFunc(family[1:], byCurrency))
	}
	if from != 0 {
		earlier, err = numbered("from", from)
		return earlier, later, err
	}
	earlier = &family[0]
	for i, member := range family {
		if member.Version < later.Version && member.TakenBackAt == nil {
			earlier = &family[i]
		}
	}
	return earlier, later, nil
}

func (s *Service) countMoves(ctx context.Context, earlier, later *storage.Segmentation) (*Moves, error) {
	paths, err := s.paths(ctx, earlier, later)
	if err != nil {
		return nil, err
	}
	n := len(paths.names)
	moves := &Moves{Segments: paths.names, Newcomers: make([]int, n), Leavers: make([]int, n)}
	for range n {
		moves.Counts = append(moves.Counts, make([]int, n))
	}
	paths.each(func(_ string, from, to int32) {
		switch {
		case from == absent:
			moves.Newcomers[to]++
		case to == absent:
			moves.Leavers[from]++
		default:
			moves.Counts[from][to]++
		}
	})
	moves.Drift, err = s.drift(ctx, later)
	return moves, err
}

// Paths are the customers of two versions, lined up.
type Paths struct {
	earlier, later *Frozen
	matches        []int32 // by row of later, the same customer's in earlier, or -1
	names          []string
}

// Paths returns the customers behind [Service.Moves], for the same arguments.
func (s *Service) Paths(ctx context.Context, id string, from, to int) (*Paths, error) {
	earlier, later, err := s.pair(ctx, id, from, to)
	if err != nil {
		return nil, err
	}
	return s.paths(ctx, earlier, later)
}

func (s *Service) paths(ctx context.Context, earlier, later *storage.Segmentation) (p *Paths, err error) {
	p = &Paths{}
	if p.earlier, err = s.withIDs(ctx, earlier); err != nil {
		return nil, err
	}
	if p.later, err = s.withIDs(ctx, later); err != nil {
		return nil, err
	}
	p.names = p.later.Names
	if len(p.earlier.Names) > len(p.names) { // only one of them has customers in no segment
		p.names = p.earlier.Names
	}
	p.matches, err = s.customers.Join(ctx, later.DatasetID, earlier.DatasetID)
	return p, err
}

// each visits everyone who has not been erased, with their label in both versions.
func (p *Paths) each(visit func(id string, from, to int32)) {
	stayed := make([]bool, p.earlier.IDs.Len())
	for row, match := range p.matches {
		id, from := p.later.IDs.At(row), int32(absent)
		if id == "" {
			continue
		}
		if match >= 0 {
			from, stayed[match] = p.earlier.Labels[match], true
		}
		visit(id, from, p.later.Labels[row])
	}
	for row, label := range p.earlier.Labels {
		if id := p.earlier.IDs.At(row); id != "" && !stayed[row] {
			visit(id, label, absent)
		}
	}
}

// WriteCSV writes a row for each customer whose segment differs. A newcomer has no from, and a leaver no to.
func (p *Paths) WriteCSV(out io.Writer) error {
	w, names := table.NewWriter(out, "customer_id", "from", "to"), append([]string{""}, p.names...)
	p.each(func(id string, from, to int32) {
		if from != to {
			w.Text(id)
			w.Text(names[from-absent])
			w.Text(names[to-absent])
			w.EndRow()
		}
	})
	return w.Flush()
}

// drift compares a member's customers with its original's.
func (s *Service) drift(ctx context.Context, member *storage.Segmentation) (*drift.Drift, error) {
	original, err := s.original(ctx, member.ID)
	if err != nil {
		return nil, err
	}
	model, err := s.Model(ctx, original.ID)
	if err != nil {
		return nil, err
	}
	var sides [2]drift.Customers
	for i, seg := range []*storage.Segmentation{original, member} {
		members, err := s.membership(ctx, seg)
		if err != nil {
			return nil, err
		}
		customers, err := s.customers.Table(ctx, seg.DatasetID)
		if err != nil {
			return nil, err
		}
		sides[i] = drift.Customers{Table: customers, AsOf: seg.AsOf, Labels: members.Labels}
	}
	return drift.Measure(model, sides[0], sides[1])
}
