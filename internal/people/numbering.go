package people

import (
	"context"
	"iter"
	"slices"

	"seglift/table"
)

// numberingOf returns the numbering with which a file's addresses agree best, or a new one if they disagree with all.
func (d *directory) numberingOf(ids, addresses []int32) int32 {
	margins := make([]int, d.numberings+1)
	for row, id := range ids {
		for n := range d.namesakes(id) {
			switch known := d.nodes[n]; {
			case known.address == none || addresses[row] == none:
			case known.address == addresses[row]:
				margins[known.numbering]++
			default:
				margins[known.numbering]--
			}
		}
	}
	margins[0] = -1
	best := slices.Max(margins)
	if best < 0 {
		d.numberings++
		return d.numberings
	}
	return int32(slices.Index(margins, best))
}

// moveTo replaces each id's first node with its namesake in a numbering, which it makes where there is none.
func (d *directory) moveTo(numbering int32, ids []int32) {
	added := new(table.Strings)
	for row, n := range ids {
		if n == none || d.isAddress(n) {
			continue
		}
		for d.nodes[n].numbering != 0 && d.nodes[n].numbering != numbering {
			if d.nodes[n].namesake == none {
				d.nodes[n].namesake = int32(len(d.nodes))
				d.nodes = append(d.nodes, node{namesake: none, address: none, addressIn: none, givenIn: none})
				added.Append(d.key(ids[row]))
			}
			n = d.nodes[n].namesake
		}
		d.nodes[n].numbering, ids[row] = numbering, n
	}
	d.addNodes(added)
}

// namesakes yields a first node and those that follow it. Of none it yields nothing.
func (d *directory) namesakes(first int32) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for n := first; n != none && yield(n); {
			n = d.nodes[n].namesake
		}
	}
}

// meant yields the nodes that a file's row may stand for.
func (d *directory) meant(f *filed, row int) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for n := f.nodes[row]; n != none && yield(n) && f.numbering == 0; {
			n = d.nodes[n].namesake
		}
	}
}

// Unrelated names the datasets that use a dataset's ids for other people, so that only addresses link it to them.
func (s *Service) Unrelated(ctx context.Context, datasetID string) (names []string, err error) {
	d, _, err := s.directory(ctx, datasetID)
	if err != nil || d.numberings < 2 {
		return nil, err
	}
	own, others := d.file(datasetID), map[int32]bool{}
	for _, n := range own.nodes {
		if n != none && own.numbering != 0 && d.isContested(n) {
			for namesake := range d.namesakes(d.find(d.key(n))) {
				others[d.nodes[namesake].numbering] = namesake != n
			}
		}
	}
	for _, f := range d.files {
		if others[f.numbering] && f.ID == f.DatasetID && !slices.Contains(names, f.Name) {
			names = append(names, f.Name)
		}
	}
	return names, nil
}
