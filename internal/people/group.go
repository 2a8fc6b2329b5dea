package people

import (
	"context"
	"iter"
	"slices"

	"seglift/table"
)

// span is the rows of some files, one file after another.
type span struct {
	d     *directory
	files []*filed
	ends  []int
}

func (d *directory) span(fileIDs []string) span {
	s, rows := span{d: d}, 0
	for _, id := range fileIDs {
		f := d.file(id)
		rows += len(f.nodes)
		s.files, s.ends = append(s.files, f), append(s.ends, rows)
	}
	return s
}

func (s span) len() int { return s.ends[len(s.ends)-1] }

// place is a row of one file.
type place struct {
	file *filed
	row  int
}

func (s span) at(row int) place {
	i, _ := slices.BinarySearch(s.ends, row+1)
	return place{s.files[i], row - (s.ends[i] - len(s.files[i].nodes))}
}

func (s span) all() iter.Seq2[int, place] {
	return func(yield func(int, place) bool) {
		for i, f := range s.files {
			for row := range f.nodes {
				if !yield(s.ends[i]-len(f.nodes)+row, place{f, row}) {
					return
				}
			}
		}
	}
}

// Group is the customers of a test or a roll-out, by row. It is safe for concurrent use.
type Group struct {
	span
	register *register
}

// Group returns the rows of some files, one file after another. It is cheap while no file has changed.
func (s *Service) Group(ctx context.Context, fileIDs ...string) (*Group, error) {
	r, err := s.register(ctx, fileIDs...)
	if err != nil {
		return nil, err
	}
	return &Group{r.span(fileIDs), r}, nil
}

// IsSuppressed reports whether a row's customer must not be contacted.
func (g *Group) IsSuppressed(row int) bool {
	p := g.at(row)
	g.register.mu.RLock()
	defer g.register.mu.RUnlock()
	return g.register.barsRow(p.file, p.row)
}

// Suppressed is [Group.IsSuppressed] for every row.
func (g *Group) Suppressed() []bool {
	marks := make([]bool, g.len())
	g.register.mu.RLock()
	defer g.register.mu.RUnlock()
	for row, p := range g.all() {
		marks[row] = g.register.barsRow(p.file, p.row)
	}
	return marks
}

// IsNumbered reports whether the customers go by row numbers.
func (g *Group) IsNumbered() bool { return g.files[0].numbered }

// Addresses returns where each row's mail goes now: the address in the newest file that has one for their id.
// It is nil if none of the group's own files has addresses.
func (g *Group) Addresses() *table.Strings {
	if nodes := g.addressNodes(); nodes != nil {
		return g.d.keys.Take(nodes)
	}
	return nil
}

func (g *Group) addressNodes() []int32 {
	if !slices.ContainsFunc(g.files, func(f *filed) bool { return f.hasAddresses }) {
		return nil
	}
	nodes := make([]int32, g.len())
	for row, p := range g.all() {
		n := p.file.nodes[p.row]
		switch {
		case n == none || p.file.numbering == 0 && g.d.isContested(n):
			nodes[row] = none
		case g.d.nodes[n].address == none && g.d.isAddress(n):
			nodes[row] = n
		default:
			nodes[row] = g.d.nodes[n].address
		}
	}
	return nodes
}

// Aliases are the keys by which some customers go besides their own ids: their addresses, and their ids in other files.
// A key that might mean someone else is not among them.
type Aliases struct {
	Keys *table.Strings
	// Rows holds each key's customer.
	Rows []int32
	// Numbered says that the customers' own ids are row numbers.
	Numbered bool
}

// Aliases returns the other keys of the rows of some files, one file after another.
func (s *Service) Aliases(ctx context.Context, fileIDs ...string) (Aliases, error) {
	d, _, err := s.directory(ctx, fileIDs...)
	if err != nil {
		return Aliases{}, err
	}
	return d.aliases(fileIDs), nil
}

func (d *directory) aliases(fileIDs []string) Aliases {
	const several = -2
	customers := d.span(fileIDs)
	rowOf, isOwnID := slices.Repeat([]int32{none}, len(d.nodes)), make([]bool, len(d.nodes))
	for row, p := range customers.all() {
		n := p.file.nodes[p.row]
		if n == none || p.file.numbering == 0 && d.isContested(n) {
			continue
		}
		isOwnID[n] = !p.file.numbered
		if person := d.personOf[n]; rowOf[person] == none {
			rowOf[person] = int32(row)
		} else {
			rowOf[person] = several
		}
	}
	var nodes, rows []int32
	for n, person := range d.personOf {
		if rowOf[person] >= 0 && !isOwnID[n] && !d.isShared(int32(n)) && !d.isContested(int32(n)) {
			nodes, rows = append(nodes, int32(n)), append(rows, rowOf[person])
		}
	}
	return Aliases{d.keys.Take(nodes), rows, customers.files[0].numbered}
}

// Join returns, for each row of our files, the row of theirs that is the same person, or -1.
func (s *Service) Join(ctx context.Context, ours, theirs []string) ([]int32, error) {
	d, _, err := s.directory(ctx, slices.Concat(ours, theirs)...)
	if err != nil {
		return nil, err
	}
	byNode, byPerson := slices.Repeat([]int32{none}, len(d.nodes)), slices.Repeat([]int32{none}, len(d.nodes))
	firstRows := map[*filed]int{}
	for row, p := range d.span(theirs).all() {
		if p.row == 0 {
			firstRows[p.file] = row
		}
		for n := range d.meant(p.file, p.row) {
			byNode[n], byPerson[d.personOf[n]] = int32(row), int32(row)
		}
	}
	var joined []int32
	for _, f := range d.span(ours).files {
		first, isTheirsToo := firstRows[f]
		for row := range f.nodes {
			match := int32(none)
			for n := range d.meant(f, row) {
				if byNode[n] != none {
					match = byNode[n]
					break
				}
				match = max(match, byPerson[d.personOf[n]])
			}
			if isTheirsToo && (f.numbered || f.nodes[row] != none) { // only here does a row number name someone
				match = int32(first + row)
			}
			joined = append(joined, match)
		}
	}
	return joined, nil
}
