package people

import (
	"context"
	"slices"
	"sync"

	"seglift/base/parallel"
	"seglift/internal/people/directory"
	"seglift/table"
	"seglift/table/vocabulary"
)

// register says who must not be contacted, among the people of one directory and beyond.
type register struct {
	*directory.Directory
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
func newRegister(d *directory.Directory, key digestKey, batches []*batch) *register {
	r := &register{
		Directory: d, digestKey: key, hiddenNodes: findHidden(d, key, batches), givenIn: d.NewestYes(),
		standings: []standing{{refusedAt: never, removedAt: never}}, standingOf: make([]int32, d.Len()),
		strangers: map[string]int32{}, hiddenStrangers: map[string]int32{}, barring: map[int32]int{}, latest: never,
	}
	r.addBatches(batches)
	for position, f := range d.Files {
		for row, consent := range f.Consent {
			if consent.Forbids() {
				r.addFileRow(int32(position), row)
			}
		}
	}
	return r
}

// findHidden tries every key of the directory against the batches' digests.
func findHidden(d *directory.Directory, key digestKey, batches []*batch) map[string]int32 {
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
	_ = parallel.Blocks(context.Background(), d.Len(), 1<<14, func(_, lo, hi int) {
		for n := lo; n < hi; n++ {
			digest := key.digest(d.Key(int32(n)))
			if _, stored := digests.Find(digest); stored {
				adding.Lock()
				found[digest] = d.Find(d.Key(int32(n)))
				adding.Unlock()
			}
		}
	})
	return found
}

func (r *register) addFileRow(position int32, row int) {
	f := r.Files[position]
	for n := range r.Meant(f, row) {
		person := r.PersonOf[n]
		newerYes := r.givenIn[person] != directory.None && !r.IsNewer(position, r.givenIn[person])
		if f.Consent[row] == vocabulary.Refused || !newerYes {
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
				b.foreignIDs = !hidden && (b.origin == FromUpload || b.origin == FromRemoval) && r.Disagrees(&b.ids, &b.addresses)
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

// appendNodes appends the nodes that a row of a batch names.
func (r *register) appendNodes(nodes []int32, b *batch, row int) []int32 {
	id, address := b.ids.At(row), b.addresses.At(row)
	if b.hidden {
		for _, digest := range []string{id, address} {
			if first, found := r.hiddenNodes[digest]; found {
				nodes = slices.AppendSeq(nodes, r.Namesakes(first))
			}
		}
		return nodes
	}
	if address != "" {
		known := r.Find(address)
		nodes = slices.AppendSeq(nodes, r.Namesakes(known))
		if holder := r.HolderAmong(r.Find(id), known); holder != directory.None {
			return append(nodes, holder)
		}
	}
	if b.foreignIDs {
		return nodes
	}
	return r.AppendNamed(nodes, id)
}

// standingsOf appends the places in standings of those whom a row of a batch names, and makes any that is missing.
func (r *register) standingsOf(places []int32, b *batch, row int) []int32 {
	places = r.appendNodes(places, b, row)
	for i, n := range places {
		places[i] = r.standingOfPerson(r.PersonOf[n])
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
			places = append(places, r.newStanding(directory.None, b.hidden))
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
	return r.Find(key) != directory.None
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
