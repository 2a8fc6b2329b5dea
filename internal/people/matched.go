package people

import (
	"maps"
	"slices"

	"seglift/storage"
	"seglift/table"
)

// Has reports whether an id or an address that belongs to no file, as an event's does, is one of theirs.
// It is safe for concurrent use.
func (m *Match) Has(key string) bool {
	entry := m.keys[key]
	if entry != nil {
		entry.found.Store(true)
	}
	return entry != nil
}

// HasEvent reports whether an event is one of theirs. Its address does not make it so if its id is another customer's.
func (m *Match) HasEvent(customer, address string) bool {
	if m.keys[customer] == nil && m.keys[address] == nil {
		return false
	}
	n := m.register.find(customer)
	isAnothers := n != none && m.keys[customer] == nil && !m.register.isContested(n)
	return !isAnothers && m.hasEither(customer, address)
}

// Keys returns their ids and addresses.
func (m *Match) Keys() (keys []string) {
	for _, nodes := range m.nodes {
		for _, n := range nodes {
			keys = append(keys, m.register.key(n))
		}
	}
	return slices.AppendSeq(keys, maps.Keys(m.keys))
}

// takes reports whether a node, as a file has it, is one of the people.
func (m *Match) takes(f *filed, n int32) bool {
	d := m.register
	if f.numbering == 0 && d.isContested(n) {
		return m.datasetID != "" && f.DatasetID == m.datasetID && m.Has(d.key(n))
	}
	return m.persons[d.personOf[n]]
}

// Rows returns their rows in a file. A file that is newer than the match has the erasure start over.
func (m *Match) Rows(fileID string) (rows []int, err error) {
	f := m.register.file(fileID)
	if f == nil {
		return nil, storage.ErrStaleRehearsal
	}
	for row, n := range f.nodes {
		if n != none && m.takes(f, n) {
			rows = append(rows, row)
		}
	}
	return rows, nil
}

// RowsAmong returns their rows in a further column of a file's ids, such as that of its orders.
func (m *Match) RowsAmong(fileID string, ids *table.Strings) (rows []int) {
	d, theirs := m.register, new(table.Strings)
	f := d.file(fileID)
	for _, key := range m.Keys() {
		n := d.find(key)
		for other := range d.namesakes(n) {
			if d.nodes[other].numbering == f.numbering {
				n = other
			}
		}
		if n == none || m.takes(f, n) {
			theirs.Append(key)
		}
	}
	for row, match := range table.NewIndex(theirs).Rows(ids) {
		if match != none {
			rows = append(rows, row)
			m.Has(theirs.At(int(match)))
		}
	}
	return rows
}
