package people

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/internal/people/directory"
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

	mu sync.Mutex
	// eventIDs are those that only events tie to one of their addresses, as a flow's newcomer has. Each has that address.
	eventIDs map[string]string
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
	if datasetID != "" && r.File(datasetID) == nil {
		return nil, problem.Fieldf("dataset_id", "there is no dataset with the id %q", datasetID)
	}
	m := &Match{
		register: r, datasetID: datasetID, persons: map[int32]bool{}, nodes: map[int32][]int32{},
		keys: map[string]*namedEntry{}, eventIDs: map[string]string{},
	}
	m.addEntries(r.ReadTyped(named.Typed, false), named.File)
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
	d, err := s.Directory(ctx, ids...)
	if err != nil {
		return nil, err
	}
	r, err := s.register(ctx, ids...)
	if err != nil || r.Directory == d {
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
	id := d.Find(e.id)
	switch {
	case e.id == "" || e.address == "" && e.sureID || d.HolderAmong(id, d.Find(e.address)) != directory.None:
		return nil
	case id == directory.None && !e.sureID && e.address != "":
		e.id = ""
		return nil
	case id == directory.None && e.sureID, e.sureID && d.AddressOf(id) == directory.None:
		return nil
	}
	return problem.Invalid.Errorf("the file's columns disagree: it has the id %s beside the address %s, which is not that customer's; "+
		"choose the %s", notation.Quote(e.id), notation.Quote(e.address), problem.Setting("id").Called("one column that names the customers"))
}

func (m *Match) choose(e *namedEntry, n int32) {
	m.persons[m.register.PersonOf[n]] = true
	e.found.Store(true)
}

func (m *Match) byAddress(e *namedEntry) error {
	d := m.register
	address := d.Find(e.address)
	if holder := d.HolderAmong(d.Find(e.id), address); holder != directory.None {
		m.choose(e, holder)
	} else if address != directory.None && !d.IsShared(address) {
		m.choose(e, address)
	}
	return nil
}

func (m *Match) byID(e *namedEntry) error {
	d := m.register
	first := d.Find(e.id)
	if first == directory.None {
		return nil
	}
	if !d.IsContested(first) {
		m.choose(e, first)
		return nil
	}
	namesakes := slices.Collect(d.Namesakes(first))
	if f := d.File(m.datasetID); m.datasetID != "" && f != nil {
		for _, n := range namesakes {
			if d.NumberingOf(n) == f.Numbering {
				m.choose(e, n)
			}
		}
		return nil
	}
	if slices.ContainsFunc(namesakes, func(n int32) bool { return m.persons[d.PersonOf[n]] }) {
		e.found.Store(true)
		return nil
	}
	var datasets []string
	for _, n := range namesakes {
		i := slices.IndexFunc(d.Files, func(f *directory.Filed) bool { return f.DatasetID != "" && f.Numbering == d.NumberingOf(n) })
		if i >= 0 {
			datasets = append(datasets, strconv.Quote(d.Files[i].Name)+" ("+d.Files[i].DatasetID+")")
		}
	}
	return ErrWhichDataset.Mark(problem.Invalid.Errorf("%s use the id %s for different people; name the customer by e-mail address, or say %s",
		cmp.Or(human.List(datasets, "and"), "two files"), notation.Quote(e.id), problem.Setting("dataset_id").Called("which dataset is meant")))
}

func (m *Match) bySharedAddress(e *namedEntry) error {
	d := m.register
	address := d.Find(e.address)
	if address == directory.None || !d.IsShared(address) {
		return nil
	}
	if slices.ContainsFunc(d.Holders[address], func(holder int32) bool { return m.persons[holder] }) {
		e.found.Store(true)
		return nil
	}
	var ids []string
	for _, holder := range d.Holders[address][:min(len(d.Holders[address]), mostDoubts)] {
		ids = append(ids, notation.Quote(d.Key(holder)))
	}
	return problem.Invalid.Errorf("%s share the address %s, among them %s; name those who asked by their ids",
		human.Quantity(len(d.Holders[address]), "customer"), notation.Quote(e.address), human.List(ids, "and"))
}

func (m *Match) collectKeys() {
	d := m.register
	for _, person := range slices.Collect(maps.Keys(m.persons)) {
		for _, address := range d.SharedBy[person] {
			if !slices.ContainsFunc(d.Holders[address], func(holder int32) bool { return !m.persons[holder] }) {
				m.persons[d.PersonOf[address]] = true
			}
		}
	}
	for _, e := range m.entries {
		if e.id != "" {
			m.keys[e.id] = e
		}
		if e.address != "" && d.Find(e.address) == directory.None {
			m.keys[e.address] = e
		}
	}
	for n, person := range d.PersonOf {
		if !m.persons[person] {
			continue
		}
		m.nodes[person] = append(m.nodes[person], int32(n))
		switch key := d.Key(int32(n)); {
		case m.keys[key] != nil:
		case d.IsContested(int32(n)):
			m.contested++
		default:
			m.keys[key] = &namedEntry{}
		}
	}
}
