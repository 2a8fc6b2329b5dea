package people

import (
	"maps"
	"slices"
	"strings"

	"seglift/internal/people/directory"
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
	n := m.register.Find(customer)
	isAnothers := n != directory.None && m.keys[customer] == nil && !m.register.IsContested(n)
	if isAnothers {
		return false
	}
	if n == directory.None && customer != "" && m.keys[customer] == nil {
		m.mu.Lock()
		m.eventIDs[strings.Clone(customer)] = strings.Clone(address)
		m.mu.Unlock()
	}
	return m.hasEither(customer, address)
}

// Keys returns their ids and addresses.
func (m *Match) Keys() (keys []string) {
	for _, nodes := range m.nodes {
		for _, n := range nodes {
			keys = append(keys, m.register.Key(n))
		}
	}
	return slices.AppendSeq(keys, maps.Keys(m.keys))
}

// takes reports whether a node, as a file has it, is one of the people.
func (m *Match) takes(f *directory.Filed, n int32) bool {
	d := m.register
	if f.Numbering == 0 && d.IsContested(n) {
		return m.datasetID != "" && f.DatasetID == m.datasetID && m.Has(d.Key(n))
	}
	return m.persons[d.PersonOf[n]]
}

// Rows returns their rows in a file. A file that is newer than the match has the erasure start over.
func (m *Match) Rows(fileID string) (rows []int, err error) {
	f := m.register.File(fileID)
	if f == nil {
		return nil, storage.ErrStaleRehearsal
	}
	for row, n := range f.Nodes {
		if n != directory.None && m.takes(f, n) {
			rows = append(rows, row)
		}
	}
	return rows, nil
}

// RowsAmong returns their rows in a further column of a file's ids, such as that of its orders.
func (m *Match) RowsAmong(fileID string, ids *table.Strings) (rows []int) {
	d, theirs := m.register, new(table.Strings)
	f := d.File(fileID)
	for _, key := range m.Keys() {
		n := d.Find(key)
		for other := range d.Namesakes(n) {
			if d.NumberingOf(other) == f.Numbering {
				n = other
			}
		}
		if n == directory.None || m.takes(f, n) {
			theirs.Append(key)
		}
	}
	for row, match := range table.NewIndex(theirs).Rows(ids) {
		if match != directory.None {
			rows = append(rows, row)
			m.Has(theirs.At(int(match)))
		}
	}
	return rows
}
