package people

import (
	"context"
	"slices"
	"sync"

	"seglift/base/parallel"
	"seglift/table"
	"seglift/table/vocabulary"
)

// register says who must not be contacted, among the people of one directory and beyond.
type register struct {
	*directory
	digestKey digestKey
	// hiddenNodes holds the first node that each stored digest stands for, where there is one.
	hiddenNodes map[string]int32
	// givenIn holds, by person, the newest file that says yes.
	givenIn []int32

	mu sync.RWMutex // guards the rest
	// standings[0] is that of everyone about whom nothing was said.
	standings  []standing
	standingOf []int32 // by person
	// These hold the standings of the keys that are in no file, and of such keys' digests.
	strangers, hiddenStrangers map[string]int32
	// barring counts, for each shared address, those who hold it and refuse.
	barring map[int32]int
	batches []*batch
	count   Count
	latest  int64 // the last time that any refusal or removal has
	loaded
}

// newRegister takes in what the directory's files say, and the batches.
func newRegister(d *directory, key digestKey, batches []*batch) *register {
	r := &register{
		directory: d, digestKey: key, hiddenNodes: findHidden(d, key, batches), givenIn: d.newestYes(),
		standings: []standing{{refusedAt: never, removedAt: never}}, standingOf: make([]int32, len(d.nodes)),
		strangers: map[string]int32{}, hiddenStrangers: map[string]int32{}, barring: map[int32]int{}, latest: never,
	}
	r.addBatches(batches)
	for position, f := range d.files {
		for row, consent := range f.consent {
			if consent.Forbids() {
				r.addFileRow(int32(position), row)
			}
		}
	}
	return r
}

func (d *directory) newestYes() []int32 {
	givenIn := slices.Repeat([]int32{none}, len(d.nodes))
	for n, known := range d.nodes {
		person := d.personOf[n]
		if known.givenIn != none && d.isNewer(known.givenIn, givenIn[person]) {
			givenIn[person] = known.givenIn
		}
	}
	return givenIn
}

// findHidden tries every key of the directory against the batches' digests.
func findHidden(d *directory, key digestKey, batches []*batch) map[string]int32 {
	var columns []*table.Strings
	for _, b := range batches {
		if b.hidden {
			columns = append(columns, &b.ids, &b.addresses)
		}
	}
	found := map[string]int32{}
	if columns == nil {
		return found
	}
	digests := table.NewIndex(table.Concat(columns...))
	var adding sync.Mutex
	_ = parallel.Blocks(context.Background(), d.keys.Len(), 1<<14, func(_, lo, hi int) {
		for n := lo; n < hi; n++ {
			digest := key.digest(d.keys.At(n))
			if _, stored := digests.Find(digest); stored {
				adding.Lock()
				found[digest] = d.find(d.keys.At(n))
				adding.Unlock()
			}
		}
	})
	return found
}

func (r *register) addFileRow(position int32, row int) {
	f := r.files[position]
	for n := range r.meant(f, row) {
		person := r.personOf[n]
		newerYes := r.givenIn[person] != none && !r.isNewer(position, r.givenIn[person])
		if f.consent[row] == vocabulary.Refused || !newerYes {
			r.refuse(r.standingOfPerson(person), cause{f.AsOf.UnixMicro(), position, int32(row), true})
		}
	}
}

// addBatches takes removals first, so that each person's cause is a refusal that still holds.
// Digests come before plain keys, so that an erased stranger who is named again is known for the same.
func (r *register) addBatches(batches []*batch) {
	first := len(r.batches)
	for _, hidden := range []bool{true, false} {
		for _, b := range batches {
			if b.hidden == hidden {
				b.foreignIDs = !hidden && (b.origin == FromUpload || b.origin == FromRemoval) && r.disagrees(&b.ids, &b.addresses)
				r.batches = append(r.batches, b)
			}
		}
	}
	var places []int32
	for _, removals := range []bool{true, false} {
		for position := first; position < len(r.batches); position++ {
			b := r.batches[position]
			for row, reason := range b.reasons {
				if (reason == removedByHand) != removals {
					continue
				}
				places = r.standingsOf(places[:0], b, row)
				for _, place := range places {
					r.apply(place, reason, cause{at: b.times[row], source: int32(position), row: int32(row)})
				}
			}
		}
	}
}

// disagrees reports whether, of the rows whose id and address both name a customer, most name two different ones.
func (d *directory) disagrees(ids, addresses *table.Strings) bool {
	margin, addressNodes := 0, d.index.Rows(addresses)
	for row, id := range d.index.Rows(ids) {
		if id == none || addressNodes[row] == none || d.nodes[id].address == none {
			continue
		}
		if d.holderAmong(id, addressNodes[row]) == none {
			margin--
		} else {
			margin++
		}
	}
	return margin < 0
}

// holderAmong returns the namesake of an id who has an address, or none.
func (d *directory) holderAmong(id, address int32) int32 {
	for n := range d.namesakes(id) {
		if d.holds(d.personOf[n], address) {
			return n
		}
	}
	return none
}

// appendNodes appends the nodes that a row of a batch names.
func (r *register) appendNodes(nodes []int32, b *batch, row int) []int32 {
	id, address := b.ids.At(row), b.addresses.At(row)
	if b.hidden {
		for _, digest := range []string{id, address} {
			if first, found := r.hiddenNodes[digest]; found {
				nodes = slices.AppendSeq(nodes, r.namesakes(first))
			}
		}
		return nodes
	}
	if address != "" {
		known := r.find(address)
		nodes = slices.AppendSeq(nodes, r.namesakes(known))
		if holder := r.holderAmong(r.find(id), known); holder != none {
			return append(nodes, holder)
		}
	}
	if b.foreignIDs {
		return nodes
	}
	return r.appendNamed(nodes, id)
}

// standingsOf appends the places in standings of those whom a row of a batch names, and makes any that is missing.
func (r *register) standingsOf(places []int32, b *batch, row int) []int32 {
	places = r.appendNodes(places, b, row)
	for i, n := range places {
		places[i] = r.standingOfPerson(r.personOf[n])
	}
	keys := [...]string{b.ids.At(row), b.addresses.At(row)}
	if b.foreignIDs {
		keys[0] = ""
	}
	for _, key := range keys {
		if place := r.stranger(key, b.hidden); place != 0 && len(places) == 0 {
			places = append(places, place)
		}
	}
	strangers := r.strangers
	if b.hidden {
		strangers = r.hiddenStrangers
	}
	for _, key := range keys {
		if key == "" || r.isCustomer(key, b.hidden) || strangers[key] != 0 {
			continue
		}
		if len(places) == 0 {
			places = append(places, r.newStanding(none, b.hidden))
		}
		strangers[key] = places[0]
	}
	return places
}

func (r *register) isCustomer(key string, isDigest bool) bool {
	if isDigest {
		_, found := r.hiddenNodes[key]
		return found
	}
	return r.find(key) != none
}

// stranger returns the place in standings of someone who is in no file, or 0.
func (r *register) stranger(key string, isDigest bool) int32 {
	switch {
	case key == "":
		return 0
	case isDigest:
		return r.hiddenStrangers[key]
	case len(r.hiddenStrangers) == 0 || r.strangers[key] != 0:
		return r.strangers[key]
	default:
		return r.hiddenStrangers[r.digestKey.digest(key)]
	}
}
