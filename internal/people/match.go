package people

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"sync/atomic"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/table/contactfile"
	"seglift/table/notation"
)

// Match is exactly the people whom a request for erasure names, under every key that is surely theirs.
type Match struct {
	register  *register
	datasetID string
	entries   []*namedEntry
	persons   map[int32]bool
	// nodes lists each person's.
	nodes map[int32][]int32
	// keys holds their ids and addresses, for data that belongs to no file. That of someone in no file has its entry.
	keys map[string]*namedEntry
	// contested counts their ids that keys lacks, because unrelated files use them for others.
	contested int
}

// namedEntry is one row of the request.
type namedEntry struct {
	id, address string
	// sureID is false for an id that might as well be a ticket's.
	sureID bool
	found  atomic.Bool
}

// ErrWhichDataset matches the refusal of an id that unrelated datasets use for different people.
const ErrWhichDataset problem.Code = "which_dataset"

// Match finds the people whom a request names. It refuses one that could mean somebody else.
// datasetID may say whose ids are meant, where unrelated datasets use the same ones.
func (s *Service) Match(ctx context.Context, named Naming, datasetID string) (*Match, error) {
	r, err := s.exactRegister(ctx)
	if err != nil {
		return nil, err
	}
	if datasetID != "" && r.file(datasetID) == nil {
		return nil, problem.Fieldf("dataset_id", "there is no dataset with the id %q", datasetID)
	}
	m := &Match{register: r, datasetID: datasetID, persons: map[int32]bool{}, nodes: map[int32][]int32{}, keys: map[string]*namedEntry{}}
	m.addEntries(r.readTyped(named.Typed, false), named.File)
	if len(m.entries) == 0 {
		return nil, problem.Fieldf("customer_ids", "name at least one customer, by id or e-mail address")
	}
	// An address may settle which of an id's namesakes is meant, and an id which of an address's holders.
	var doubts []error
	for _, settle := range []func(*namedEntry) error{m.checkColumns, m.byAddress, m.byID, m.bySharedAddress} {
		for _, entry := range m.entries {
			if err := settle(entry); err != nil && len(doubts) < mostDoubts {
				doubts = append(doubts, err)
			}
		}
		if doubts != nil {
			return nil, errors.Join(doubts...)
		}
	}
	m.collectKeys()
	return m, nil
}

const mostDoubts = 5

// exactRegister is [Service.register] with no link left waiting.
func (s *Service) exactRegister(ctx context.Context) (*register, error) {
	files, err := s.files(ctx)
	if err != nil {
		return nil, err
	}
	ids := make([]string, len(files))
	for i, file := range files {
		ids[i] = file.ID
	}
	d, _, err := s.directory(ctx, ids...)
	if err != nil {
		return nil, err
	}
	r, err := s.register(ctx, ids...)
	if err != nil || r.directory == d {
		return r, err
	}
	return s.readRegister(ctx, d)
}

func (m *Match) addEntries(lists ...*contactfile.List) {
	seen := map[[2]string]bool{}
	for _, list := range lists {
		for row := 0; list != nil && row < list.Len(); row++ {
			id, address := list.IDs.At(row), list.Addresses.At(row)
			if !seen[[2]string{id, address}] {
				m.entries = append(m.entries, &namedEntry{id: id, address: address, sureID: !list.VagueIDs})
			}
			seen[[2]string{id, address}] = true
		}
	}
}

// checkColumns refuses a row whose id and address may be two people's.
func (m *Match) checkColumns(e *namedEntry) error {
	d := m.register
	id := d.find(e.id)
	switch {
	case e.id == "" || e.address == "" && e.sureID || d.holderAmong(id, d.find(e.address)) != none:
		return nil
	case id == none && !e.sureID && e.address != "":
		e.id = ""
		return nil
	case id == none && e.sureID, e.sureID && d.nodes[id].address == none:
		return nil
	}
	return problem.Invalid.Errorf("the file's columns disagree: it has the id %s beside the address %s, which is not that customer's; "+
		"choose the %s", notation.Quote(e.id), notation.Quote(e.address), problem.Setting("id").Called("one column that names the customers"))
}

func (m *Match) choose(e *namedEntry, n int32) {
	m.persons[m.register.personOf[n]] = true
	e.found.Store(true)
}

func (m *Match) byAddress(e *namedEntry) error {
	d := m.register
	address := d.find(e.address)
	if holder := d.holderAmong(d.find(e.id), address); holder != none {
		m.choose(e, holder)
	} else if address != none && !d.isShared(address) {
		m.choose(e, address)
	}
	return nil
}

func (m *Match) byID(e *namedEntry) error {
	d := m.register
	first := d.find(e.id)
	if first == none {
		return nil
	}
	if !d.isContested(first) {
		m.choose(e, first)
		return nil
	}
	namesakes := slices.Collect(d.namesakes(first))
	if f := d.file(m.datasetID); m.datasetID != "" && f != nil {
		for _, n := range namesakes {
			if d.nodes[n].numbering == f.numbering {
				m.choose(e, n)
			}
		}
		return nil
	}
	if slices.ContainsFunc(namesakes, func(n int32) bool { return m.persons[d.personOf[n]] }) {
		e.found.Store(true)
		return nil
	}
	var datasets []string
	for _, n := range namesakes {
		i := slices.IndexFunc(d.files, func(f *filed) bool { return f.DatasetID != "" && f.numbering == d.nodes[n].numbering })
		if i >= 0 {
			datasets = append(datasets, strconv.Quote(d.files[i].Name)+" ("+d.files[i].DatasetID+")")
		}
	}
	return ErrWhichDataset.Mark(problem.Invalid.Errorf("%s use the id %s for different people; name the customer by e-mail address, or say %s",
		cmp.Or(human.List(datasets, "and"), "two files"), notation.Quote(e.id), problem.Setting("dataset_id").Called("which dataset is meant")))
}

func (m *Match) bySharedAddress(e *namedEntry) error {
	d := m.register
	address := d.find(e.address)
	if address == none || !d.isShared(address) {
		return nil
	}
	if slices.ContainsFunc(d.holders[address], func(holder int32) bool { return m.persons[holder] }) {
		e.found.Store(true)
		return nil
	}
	var ids []string
	for _, holder := range d.holders[address][:min(len(d.holders[address]), mostDoubts)] {
		ids = append(ids, notation.Quote(d.key(holder)))
	}
	return problem.Invalid.Errorf("%s share the address %s, among them %s; name those who asked by their ids",
		human.Quantity(len(d.holders[address]), "customer"), notation.Quote(e.address), human.List(ids, "and"))
}

func (m *Match) collectKeys() {
	d := m.register
	for _, person := range slices.Collect(maps.Keys(m.persons)) {
		for _, address := range d.sharedBy[person] {
			if !slices.ContainsFunc(d.holders[address], func(holder int32) bool { return !m.persons[holder] }) {
				m.persons[d.personOf[address]] = true
			}
		}
	}
	for _, e := range m.entries {
		if e.id != "" {
			m.keys[e.id] = e
		}
		if e.address != "" && d.find(e.address) == none {
			m.keys[e.address] = e
		}
	}
	for n, person := range d.personOf {
		if !m.persons[person] {
			continue
		}
		m.nodes[person] = append(m.nodes[person], int32(n))
		switch key := d.key(int32(n)); {
		case m.keys[key] != nil:
		case d.isContested(int32(n)):
			m.contested++
		default:
			m.keys[key] = &namedEntry{}
		}
	}
}
