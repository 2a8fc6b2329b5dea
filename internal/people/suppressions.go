package people

import (
	"context"
	"io"

	"seglift/base/human"
	"seglift/internal/intake"
	"seglift/internal/serving"
	"seglift/internal/snapshot"
	"seglift/storage"
	"seglift/table"
	"seglift/table/tablefile"
)

// SuppressionList sums up the installation's list of people who must not be contacted, by id or
// e-mail address. They are left out of new tests. In a registered test they keep their arm, but are sent nothing.
type SuppressionList struct {
	Customers int `json:"customers"`
	Erased    int `json:"erased" doc:"Of those, the erased ones. They stay suppressed, but are in no download."`
	Changed   int `json:"changed" doc:"How many this request added or removed."`
}

func suppressionView(list *serving.Suppressions) SuppressionList {
	return SuppressionList{Customers: list.Len(), Erased: list.Digests.Len()}
}

// Suppressions counts the suppression list.
func (s *Service) Suppressions(ctx context.Context) (SuppressionList, error) {
	list, err := s.List(ctx)
	if err != nil {
		return SuppressionList{}, err
	}
	return suppressionView(list), nil
}

// WriteSuppressions writes the suppression list as CSV.
func (s *Service) WriteSuppressions(ctx context.Context, w io.Writer) error {
	list, err := s.List(ctx)
	if err != nil {
		return err
	}
	return (&table.Table{IDColumn: "customer_id", IDs: list.IDs}).WriteCSV(w)
}

// Suppress adds customers to the suppression list.
func (s *Service) Suppress(ctx context.Context, ids *table.Strings) (SuppressionList, error) {
	return s.changeSuppressions(ctx, "suppression.add", (*serving.Suppressions).With, ids)
}

// Unsuppress takes customers off the list. Those whom a test has left out stay out of it.
func (s *Service) Unsuppress(ctx context.Context, ids *table.Strings) (SuppressionList, error) {
	return s.changeSuppressions(ctx, "suppression.remove", (*serving.Suppressions).Without, ids)
}

// ReadIDs reads an uploaded list of customers, by the id column if one is named, and otherwise by id and by address.
func (s *Service) ReadIDs(ctx context.Context, file intake.File, options tablefile.Options, idColumn string) (ids *table.Strings, err error) {
	err = file.Read(ctx, s.store, options, func(ctx context.Context, file *tablefile.File) (err error) {
		ids, _, err = file.ReadContacts(ctx, idColumn)
		return err
	})
	return ids, err
}

// suppressionChange only adds some ids, or only removes them.
type suppressionChange func(*serving.Suppressions, *table.Strings) *serving.Suppressions

func (s *Service) changeSuppressions(ctx context.Context, action string, change suppressionChange, written *table.Strings) (result SuppressionList, err error) {
	ids := &table.Strings{}
	for row := range written.Len() {
		ids.Append(table.ID(written.At(row)))
	}
	err = s.db.Derive(ctx, func(ctx context.Context) error {
		return s.db.WriteLocked(ctx, storage.SuppressionLock, func(ctx context.Context) error {
			before, err := s.storedSuppressions(ctx)
			if err != nil {
				return err
			}
			after := change(before, ids)
			result = suppressionView(after)
			if result.Changed = max(after.Len()-before.Len(), before.Len()-after.Len()); result.Changed == 0 {
				return nil
			}
			if err := s.storeSuppressions(ctx, after); err != nil {
				return err
			}
			return s.db.Audit(ctx, action, "", human.Quantity(result.Changed, "customer"))
		})
	})
	return result, err
}

// Erase leaves digests in place of the customers' entries, and returns how many they had.
func (s *Service) Erase(ctx context.Context, who *Set) (int, error) {
	before, err := s.storedSuppressions(ctx)
	if err != nil {
		return 0, err
	}
	after := before.Erasing(who.IDs)
	entries := before.IDs.Len() - after.IDs.Len()
	if entries == 0 {
		return 0, nil
	}
	return entries, s.storeSuppressions(ctx, after)
}

// storeSuppressions replaces the list, inside a transaction.
func (s *Service) storeSuppressions(ctx context.Context, list *serving.Suppressions) error {
	blob, err := s.db.PutBlob(ctx, func(w *storage.BlobWriter) error {
		if err := idsPart.Put(ctx, w, list.IDs); err != nil {
			return err
		}
		if err := digestsPart.Put(ctx, w, list.Digests); err != nil {
			return err
		}
		return digestKeyPart.Put(ctx, w, []byte(list.Key))
	})
	if err != nil {
		return err
	}
	if err := s.db.ReplaceSuppressionList(ctx, blob); err != nil {
		return err
	}
	return s.db.Raise(ctx, storage.ServingEpoch)
}

// storedSuppressions reads the list past the cache, inside a transaction that keeps others from replacing it.
func (s *Service) storedSuppressions(ctx context.Context) (*serving.Suppressions, error) {
	blob, err := s.db.SuppressionList(ctx)
	if err != nil {
		return nil, err
	}
	return s.readSuppressions(ctx, blob)
}

func (s *Service) readSuppressions(ctx context.Context, blob storage.Blob) (*serving.Suppressions, error) {
	if blob == "" {
		return serving.NewSuppressions(&table.Strings{}, &table.Strings{}, ""), nil
	}
	ids, err := idsPart.Get(ctx, s.db, blob)
	if err != nil {
		return nil, err
	}
	digests, err := digestsPart.Get(ctx, s.db, blob)
	if err != nil {
		return nil, err
	}
	key, err := digestKeyPart.Get(ctx, s.db, blob)
	return serving.NewSuppressions(ids, digests, string(key)), err
}

func (s *Service) List(ctx context.Context) (*serving.Suppressions, error) {
	blob, err := s.db.SuppressionList(ctx)
	for err == nil {
		list, failure := listMemo.Get(ctx, s.store, snapshot.Fixed{}, blob, func(ctx context.Context) (*serving.Suppressions, error) {
			return s.readSuppressions(ctx, blob)
		})
		if failure == nil {
			return list, nil
		}
		// The list may have been replaced between the two reads.
		tried := blob
		if blob, err = s.db.SuppressionList(ctx); blob == tried {
			return nil, failure
		}
	}
	return nil, err
}

// The parts of the suppression list's blob. An erasure replaces the whole list; see [Service.Erase].
var (
	listRows = &snapshot.Layout{}

	idsPart       = snapshot.Strings(listRows, "ids")
	digestsPart   = snapshot.Strings(listRows, "digests")
	digestKeyPart = snapshot.AnonymousDocument(listRows, "key", snapshot.Codes[byte]())
)

var listMemo = snapshot.NewMemo[snapshot.Fixed, storage.Blob]((*serving.Suppressions).Size)
