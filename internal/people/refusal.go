package people

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"
	"time"

	"seglift/internal/snapshot"
	"seglift/storage"
	"seglift/table"
	"seglift/table/vocabulary"
)

// Reason says why someone must not be contacted. Its values are stored, so they never change.
type Reason uint8

// The reasons.
const (
	Listed       Reason = iota // someone put them on the list
	Unsubscribed               // an event says so
	Complained
	NoConsent     // a file's consent column says no
	NoConsentYet  // it says pending or never subscribed, which a newer yes overrules
	Erased        // they must not come back with the next export
	removedByHand // no refusal, but the end of those dated before it
)

var reasonNames = [...]string{"listed", "unsubscribed", "complaint", "no_consent", "no_consent_yet", "erased", "removed"}

func (r Reason) String() string { return reasonNames[r] }

// ReasonOfEvent reports whether an event is a refusal, by what its name means.
func ReasonOfEvent(meaning string) (reason Reason, refuses bool) {
	switch meaning {
	case "unsubscribe":
		return Unsubscribed, true
	case "complaint":
		return Complained, true
	default:
		return Listed, false
	}
}

func reasonFor(consent vocabulary.Consent) Reason {
	switch consent {
	case vocabulary.Refused:
		return NoConsent
	case vocabulary.Withheld:
		return NoConsentYet
	default:
		return Listed
	}
}

// Origin says how refusals came. Its values are stored.
type Origin string

// The origins.
const (
	FromRequest        Origin = "request"
	FromUpload         Origin = "upload"
	FromRemoval        Origin = "removal" // a file of people to take off the list
	FromEvents         Origin = "events"  // the log's, which are found again when the mapping changes
	FromIdentify       Origin = "identify"
	FromOutcomes       Origin = "outcomes" // counted elsewhere, as in a warehouse
	FromDataset        Origin = "dataset"
	FromDeletedDataset Origin = "deleted_dataset"
	FromErasure        Origin = "erasure"
	FromEarlierList    Origin = "earlier_list" // stored before refusals had sources
)

func (o Origin) isListing() bool { return o == FromRequest || o == FromUpload || o == FromEarlierList }

// Refusals are people who must not be contacted, each by an id, an address or both. The zero value is empty.
type Refusals struct {
	ids, addresses table.Strings
	reasons        []Reason
	times          []int64 // in microseconds
	// hidden refusals have digests in place of ids and addresses.
	hidden bool
}

// Add appends a refusal. The keys are in the form that [table.ID] gives, and one may be blank.
func (r *Refusals) Add(id, address string, reason Reason, at time.Time) {
	r.ids.Append(id)
	r.addresses.Append(address)
	r.reasons, r.times = append(r.reasons, reason), append(r.times, at.UnixMicro())
}

// Len returns the number of refusals.
func (r *Refusals) Len() int { return len(r.reasons) }

func (r *Refusals) time(row int) time.Time { return time.UnixMicro(r.times[row]).UTC() }

// hide returns the refusals with digests for their keys.
func (r *Refusals) hide(key digestKey) *Refusals {
	hidden := &Refusals{hidden: true}
	for row := range r.Len() {
		hidden.Add(key.digest(r.ids.At(row)), key.digest(r.addresses.At(row)), r.reasons[row], r.time(row))
	}
	return hidden
}

// digestKey makes digests this installation's own. A digest says nothing by itself, but recognises its id or address.
type digestKey []byte

// digest is stored, so its form never changes. That of a blank is blank.
func (k digestKey) digest(key string) string {
	if key == "" {
		return ""
	}
	sum := sha256.Sum256(append(append(make([]byte, 0, 128), k...), key...))
	return hex.EncodeToString(sum[:16])
}

// The parts of a list's blob. Digests are not personal data to erase, and a list has either those or plain keys.
// The list that was stored before refusals had sources has both, and no addresses, reasons or times.
var (
	listRows, hiddenRows = &snapshot.Layout{}, &snapshot.Layout{}

	idsPart            = snapshot.Strings(listRows, "ids")
	addressesPart      = snapshot.Strings(listRows, "addresses")
	idDigestsPart      = snapshot.Strings(hiddenRows, "digests")
	addressDigestsPart = snapshot.Strings(hiddenRows, "address_digests")
	reasonsPart        = snapshot.AnonymousDocument(listRows, "reasons", snapshot.Codes[Reason]())
	timesPart          = snapshot.AnonymousNumbers[int64](listRows, "times")
)

func keyParts(hidden bool) (ids, addresses snapshot.Part[*table.Strings]) {
	if hidden {
		return idDigestsPart, addressDigestsPart
	}
	return idsPart, addressesPart
}

// putList stores refusals as a pending blob.
func (s *Service) putList(ctx context.Context, r *Refusals) (storage.Blob, error) {
	ids, addresses := keyParts(r.hidden)
	return s.db.PutBlob(ctx, func(w *storage.BlobWriter) error {
		return errors.Join(ids.Put(ctx, w, &r.ids), addresses.Put(ctx, w, &r.addresses),
			reasonsPart.Put(ctx, w, r.reasons), timesPart.Put(ctx, w, r.times))
	})
}

// readList returns a list's plain refusals, or its hidden ones.
func (s *Service) readList(ctx context.Context, list storage.RefusalList, hidden bool) (*Refusals, error) {
	idsPart, addressesPart := keyParts(hidden)
	ids, err := idsPart.Get(ctx, s.db, list.BlobID)
	if err != nil || ids.Len() == 0 {
		return &Refusals{}, err
	}
	r := &Refusals{ids: *ids, hidden: hidden}
	if Origin(list.Origin) == FromEarlierList {
		r.addresses = *table.StringsOf(make([]string, ids.Len())...)
		r.reasons, r.times = make([]Reason, ids.Len()), slices.Repeat([]int64{list.At.UnixMicro()}, ids.Len())
		if hidden {
			r.reasons = slices.Repeat([]Reason{Erased}, ids.Len())
		}
		return r, nil
	}
	addresses, err := addressesPart.Get(ctx, s.db, list.BlobID)
	if err != nil {
		return nil, err
	}
	r.addresses = *addresses
	if r.reasons, err = reasonsPart.Get(ctx, s.db, list.BlobID); err != nil {
		return nil, err
	}
	r.times, err = timesPart.Get(ctx, s.db, list.BlobID)
	return r, err
}

// addRows stores refusals one to a row, inside a transaction or as one.
func (s *Service) addRows(ctx context.Context, r *Refusals, origin Origin) error {
	rows := make([]storage.Refusal, r.Len())
	for i := range rows {
		rows[i] = storage.Refusal{
			CustomerID: r.ids.At(i), Address: r.addresses.At(i), Hidden: r.hidden,
			Reason: uint8(r.reasons[i]), At: r.time(i), Origin: string(origin),
		}
	}
	return s.db.AddRefusals(ctx, rows)
}

// addList stores refusals as one list, inside a transaction or as one.
func (s *Service) addList(ctx context.Context, r *Refusals, list storage.RefusalList) (err error) {
	if r.Len()+list.Entries == 0 {
		return nil
	}
	list.ID, list.At, list.Entries = cmp.Or(list.ID, storage.NewID("list")), s.db.Now(), cmp.Or(list.Entries, r.Len())
	if list.BlobID, err = s.putList(ctx, r); err != nil {
		return err
	}
	defer s.db.Discard(ctx, list.BlobID)
	return s.db.AddRefusalList(ctx, list)
}

// add stores a few refusals as rows, and many as a list, which is quicker to write and to read.
func (s *Service) add(ctx context.Context, r *Refusals, origin Origin) error {
	const mostRows = 1000
	if r.Len() > mostRows {
		return s.addList(ctx, r, storage.RefusalList{Origin: string(origin)})
	}
	return s.addRows(ctx, r, origin)
}

// batch is refusals from one source, as a register holds them.
type batch struct {
	*Refusals
	origin Origin
	name   string // of the file that they came in, if any
	// foreignIDs says that the ids are another system's, so that only the addresses name our customers.
	foreignIDs bool
}

// batchesOf gathers rows by their origin and form.
func batchesOf(rows []storage.Refusal) (batches []*batch) {
	for _, row := range rows {
		i := slices.IndexFunc(batches, func(b *batch) bool { return b.origin == Origin(row.Origin) && b.hidden == row.Hidden })
		if i < 0 {
			i, batches = len(batches), append(batches, &batch{Refusals: &Refusals{hidden: row.Hidden}, origin: Origin(row.Origin)})
		}
		batches[i].Add(row.CustomerID, row.Address, Reason(row.Reason), row.At)
	}
	return batches
}
