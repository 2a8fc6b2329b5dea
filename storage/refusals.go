package storage

import (
	"context"
	"crypto/rand"
	"slices"
	"time"

	"seglift/storage/engine"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// refusalLock has refusals and links commit in the order of their ids, so that a reader can go on from the last one seen.
const refusalLock Lock = "refusals"

// Refusal is one person's no, or their removal from the list. Package people gives the columns their meaning.
type Refusal struct {
	ID                  int64
	CustomerID, Address string
	Hidden              bool
	Reason              uint8
	At                  time.Time
	Origin              string
}

// RefusalList is refusals that came in bulk.
type RefusalList struct {
	ID      string
	Origin  string
	Subject string
	Name    string
	At      time.Time
	Entries int
	// Dormant marks a list that only repeats earlier ones.
	Dormant bool
	BlobID  Blob
}

// AddressLink says that an id and an address are one person's.
type AddressLink struct {
	ID                  int64
	CustomerID, Address string
}

// AddRefusals appends rows.
func (db *DB) AddRefusals(ctx context.Context, rows []Refusal) error {
	return appendRows(ctx, db, rows)
}

// AddAddressLinks appends the links that are new.
func (db *DB) AddAddressLinks(ctx context.Context, links []AddressLink) error {
	return appendRows(ctx, db, links)
}

func appendRows[Row any](ctx context.Context, db *DB, rows []Row) error {
	if len(rows) == 0 {
		return nil
	}
	return db.WriteLocked(ctx, refusalLock, func(ctx context.Context) error {
		var added int64
		for batch := range slices.Chunk(rows, engine.BatchRows) {
			result := db.write(ctx).Clauses(clause.OnConflict{DoNothing: true}).Create(slices.Clone(batch))
			if result.Error != nil {
				return result.Error
			}
			added += result.RowsAffected
		}
		if added == 0 {
			return nil
		}
		return db.Raise(ctx, RefusalEpoch)
	})
}

// AddRefusalList stores a list and publishes its blob.
func (db *DB) AddRefusalList(ctx context.Context, list RefusalList) error {
	return db.WriteLocked(ctx, refusalLock, func(ctx context.Context) error {
		if err := db.createPublishing(ctx, list.BlobID, &list); err != nil {
			return err
		}
		return db.Raise(ctx, RefusalEpoch)
	})
}

// RefusalLists returns every list, oldest first.
func (db *DB) RefusalLists(ctx context.Context) ([]RefusalList, error) {
	return all[RefusalList](db.read(ctx).Order("at, id"))
}

// Refusals returns, at one instant, every list and the rows after an id, oldest first.
func (db *DB) Refusals(ctx context.Context, after int64) (lists []RefusalList, rows []Refusal, err error) {
	err = db.snapshot(ctx, func(tx *gorm.DB) error {
		if lists, err = all[RefusalList](tx.Order("at, id")); err != nil {
			return err
		}
		rows, err = all[Refusal](tx.Where("id > ?", after).Order("id"))
		return err
	})
	return lists, rows, err
}

// AddressLinks returns the links after an id, oldest first.
func (db *DB) AddressLinks(ctx context.Context, after int64) ([]AddressLink, error) {
	return all[AddressLink](db.read(ctx).Where("id > ?", after).Order("id"))
}

// LastAddressLink returns the id of the newest link, or 0.
func (db *DB) LastAddressLink(ctx context.Context) (id int64, err error) {
	err = db.read(ctx).Model(&AddressLink{}).Select("COALESCE(MAX(id), 0)").Scan(&id).Error
	return id, err
}

// DeleteRefusalList withdraws a list and those that came with it, and wakes any that may repeat it.
func (db *DB) DeleteRefusalList(ctx context.Context, id string) error {
	return db.WriteLocked(ctx, refusalLock, func(ctx context.Context) error {
		wake := "UPDATE refusal_lists SET dormant = FALSE WHERE at >= (SELECT at FROM refusal_lists WHERE id = ?)"
		if err := db.write(ctx).Exec(wake, id).Error; err != nil {
			return err
		}
		return db.deleteRefusalLists(ctx, "? IN (id, subject)", id)
	})
}

// DeleteRefusalListsOf withdraws the lists that came with one subject.
func (db *DB) DeleteRefusalListsOf(ctx context.Context, origin, subject string) error {
	return db.deleteRefusalLists(ctx, "origin = ? AND subject = ?", origin, subject)
}

func (db *DB) deleteRefusalLists(ctx context.Context, condition string, args ...any) error {
	return db.WriteLocked(ctx, refusalLock, func(ctx context.Context) error {
		var found int64
		if err := db.read(ctx).Model(&RefusalList{}).Where(condition, args...).Count(&found).Error; err != nil || found == 0 {
			return err
		}
		if err := db.deleteWithBlobs(ctx, "DELETE FROM refusal_lists WHERE "+condition, args...); err != nil {
			return err
		}
		return db.Raise(ctx, PeopleEpoch)
	})
}

// RefusalMark stands for the refusals of one origin that were stored up to some moment.
type RefusalMark struct {
	origin  string
	lastRow int64
	lists   []string
}

// MarkRefusals marks an origin's refusals so far.
func (db *DB) MarkRefusals(ctx context.Context, origin string) (RefusalMark, error) {
	mark := RefusalMark{origin: origin}
	if err := db.read(ctx).Model(&Refusal{}).Where("origin = ?", origin).Select("COALESCE(MAX(id), 0)").Scan(&mark.lastRow).Error; err != nil {
		return mark, err
	}
	err := db.read(ctx).Model(&RefusalList{}).Where("origin = ?", origin).Pluck("id", &mark.lists).Error
	return mark, err
}

// DeleteRefusalsTo withdraws the marked refusals.
func (db *DB) DeleteRefusalsTo(ctx context.Context, mark RefusalMark) error {
	return db.WriteLocked(ctx, refusalLock, func(ctx context.Context) error {
		for ids := range slices.Chunk(mark.lists, engine.BatchRows) {
			if err := db.deleteRefusalLists(ctx, "id IN ?", ids); err != nil {
				return err
			}
		}
		deleted, err := changed(db.write(ctx).Delete(&Refusal{}, "origin = ? AND id <= ?", mark.origin, mark.lastRow))
		if err != nil || !deleted {
			return err
		}
		return db.Raise(ctx, PeopleEpoch)
	})
}

// RefusalsAndLinksOf returns the rows that have any of the keys as their id or their address.
func (db *DB) RefusalsAndLinksOf(ctx context.Context, keys []string) ([]Refusal, []AddressLink, error) {
	refusals, err := rowsWithKeys(ctx, db, keys, func(r Refusal) int64 { return r.ID })
	if err != nil {
		return nil, nil, err
	}
	links, err := rowsWithKeys(ctx, db, keys, func(l AddressLink) int64 { return l.ID })
	return slices.DeleteFunc(refusals, func(r Refusal) bool { return r.Hidden }), links, err
}

func rowsWithKeys[Row any](ctx context.Context, db *DB, keys []string, id func(Row) int64) (found []Row, err error) {
	seen := map[int64]bool{}
	for batch := range slices.Chunk(keys, engine.BatchRows) {
		rows, err := all[Row](db.read(ctx).Where("customer_id IN ? OR address IN ?", batch, batch))
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			if !seen[id(row)] {
				found, seen[id(row)] = append(found, row), true
			}
		}
	}
	return found, nil
}

// DeleteRefusalsAndLinks removes rows, inside [DB.Erase].
func (db *DB) DeleteRefusalsAndLinks(ctx context.Context, refusals []Refusal, links []AddressLink) error {
	if err := deleteRows(ctx, db, refusals); err != nil {
		return err
	}
	return deleteRows(ctx, db, links)
}

func deleteRows[Row any](ctx context.Context, db *DB, rows []Row) error {
	for batch := range slices.Chunk(rows, engine.BatchRows) {
		if err := db.write(ctx).Delete(&batch).Error; err != nil {
			return err
		}
	}
	return nil
}

type digestKey struct {
	ID     int
	Secret []byte
}

// DigestKey returns the installation's key for digests. It is empty until [DB.EnsureDigestKey].
func (db *DB) DigestKey(ctx context.Context) ([]byte, error) {
	var key digestKey
	err := db.read(ctx).Limit(1).Find(&key).Error
	return key.Secret, err
}

// EnsureDigestKey returns the key, after drawing one if there is none.
func (db *DB) EnsureDigestKey(ctx context.Context) ([]byte, error) {
	if err := db.write(ctx).Clauses(clause.OnConflict{DoNothing: true}).Create(&digestKey{1, []byte(rand.Text())}).Error; err != nil {
		return nil, err
	}
	return db.DigestKey(ctx)
}

// NotSearched is the mapping of a log that is yet to be searched for refusals.
const NotSearched = -1

// SearchedMapping returns the id of the event mapping under which the log was last searched for refusals.
func (db *DB) SearchedMapping(ctx context.Context) (id int64, err error) {
	err = db.read(ctx).Raw("SELECT COALESCE(MAX(mapping_id), ?) FROM refusal_searches", NotSearched).Scan(&id).Error
	return id, err
}

// SetSearchedMapping records a search of the log, or with [NotSearched] that one is due.
func (db *DB) SetSearchedMapping(ctx context.Context, id int64) error {
	return db.write(ctx).Exec("INSERT INTO refusal_searches (id, mapping_id) VALUES (1, ?) "+
		"ON CONFLICT (id) DO UPDATE SET mapping_id = excluded.mapping_id", id).Error
}
