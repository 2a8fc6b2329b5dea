package storage

import (
	"context"
	"errors"
	"time"

	"gorm.io/gorm"

	"seglift/analysis/event"
)

// The parts of an [EventLoad]'s blob.
const (
	EventPart = "events"
	// FingerprintPart has, for each chunk of a file's events, the hashes by which later files find the rows that they repeat.
	FingerprintPart = "fingerprints"
)

// EventFilesLock covers publishing a file and taking one back, which both depend on the rows that files share.
const EventFilesLock Lock = "event files"

// EventContents describes some events, so that most questions need not open them.
type EventContents struct {
	Span   event.Span     `json:"span"`
	Latest int64          `json:"latest"` // the last time in it, in microseconds; 0 if none has a time
	Names  map[string]int `json:"names"`  // how many events have each name
	// Days counts each name's events by their day since the Unix epoch. Only what came through the inbox may have it.
	Days map[string]map[int64]int `json:"days,omitempty"`
}

// InboxEntry is a small chunk of events, as the API received them.
type InboxEntry struct {
	ID       int64
	Events   int
	Contents EventContents `gorm:"serializer:json"`
	Data     []byte
}

// EventLoad is a file's events, or the inbox's after compaction.
type EventLoad struct {
	ID   string
	At   time.Time
	File string // empty for what came through the inbox, and once it is taken back
	// SendLogOf names the experiment of a list of recipients, which no other needs to read.
	SendLogOf string
	// Events counts its own rows and those that it shares.
	Events int
	// Chunks hold the rows that no earlier file had.
	Chunks []EventContents `gorm:"serializer:json"`
	BlobID Blob
	// Upload is nil for the inbox's loads and for the files of schema 5, which share no rows.
	Upload *EventUpload `gorm:"serializer:json"`
	// Shares lists the rows of earlier files that it also has, as package eventlog encodes them.
	Shares []byte
	// TakenBack marks a load that is kept only for the rows that other files share.
	TakenBack bool
}

// EventUpload describes a file as a whole, the rows that it shares included.
type EventUpload struct {
	event.Origin
	Contents EventContents `json:"contents"`
	// Campaign is that of a list of recipients.
	Campaign string `json:"campaign,omitempty"`
	// Fingerprinted says that its blob has a [FingerprintPart].
	Fingerprinted bool `json:"fingerprinted"`
}

// AddToInbox stores an entry and sets its id.
func (db *DB) AddToInbox(ctx context.Context, entry *InboxEntry) error {
	return db.write(ctx).Create(entry).Error
}

// Inbox returns up to limit of the oldest entries.
func (db *DB) Inbox(ctx context.Context, limit int) ([]InboxEntry, error) {
	return all[InboxEntry](db.read(ctx).Order("id").Limit(limit))
}

// RemoveFromInbox deletes entries, and reports whether all of them were still there.
// If not, someone else has taken them, and the transaction must not commit.
func (db *DB) RemoveFromInbox(ctx context.Context, ids ...int64) (bool, error) {
	result := db.write(ctx).Delete(&InboxEntry{}, ids)
	return result.RowsAffected == int64(len(ids)), result.Error
}

// AddEventLoad publishes a load.
func (db *DB) AddEventLoad(ctx context.Context, load EventLoad) error {
	return db.createPublishing(ctx, load.BlobID, &load)
}

// UpdateEventLoad stores what an erasure or a taking back has left of a load.
func (db *DB) UpdateEventLoad(ctx context.Context, load EventLoad) error {
	return db.write(ctx).Save(&load).Error
}

// EventFiles returns the loads that were uploaded as files, newest first, without their shares.
func (db *DB) EventFiles(ctx context.Context) ([]EventLoad, error) {
	return all[EventLoad](db.read(ctx).Omit("shares").Where("file <> ''").Order("at DESC"))
}

// EventFile returns the load of an uploaded file.
func (db *DB) EventFile(ctx context.Context, id string) (*EventLoad, error) {
	return byID[EventLoad](db.read(ctx).Where("file <> ''"), "event file", id)
}

// EventFileIDs returns the ids of the uploaded files, in no order.
func (db *DB) EventFileIDs(ctx context.Context) (ids []string, err error) {
	err = db.read(ctx).Model(&EventLoad{}).Where("file <> ''").Pluck("id", &ids).Error
	return ids, err
}

// DeleteEventLoad removes a load of which no file shares a row.
func (db *DB) DeleteEventLoad(ctx context.Context, id string) error {
	return db.deleteWithBlobs(ctx, "DELETE FROM event_loads WHERE id = ?", id)
}

// TakeBackEvents runs work in a transaction that may rewrite chunks, in order to remove the rows that no file has any more.
// It starts over if a customer is erased meanwhile.
func (db *DB) TakeBackEvents(ctx context.Context, work func(ctx context.Context) error) error {
	return db.Derive(ctx, func(ctx context.Context) error {
		return db.WriteLocked(ctx, EventFilesLock, func(ctx context.Context) error { return db.thawed(ctx, work) })
	})
}

// EventLoads returns every load, oldest first.
func (db *DB) EventLoads(ctx context.Context) ([]EventLoad, error) {
	return all[EventLoad](db.read(ctx).Order("at, id"))
}

// Events returns the loads and the inbox at one instant, so that each event is in exactly one of them.
func (db *DB) Events(ctx context.Context) ([]EventLoad, []InboxEntry, error) {
	return db.events(ctx)
}

// EventDescriptions is [DB.Events] without the loads' shares and the inbox's data.
func (db *DB) EventDescriptions(ctx context.Context) ([]EventLoad, []InboxEntry, error) {
	return db.events(ctx, "shares", "data")
}

func (db *DB) events(ctx context.Context, omitted ...string) (loads []EventLoad, inbox []InboxEntry, err error) {
	err = db.snapshot(ctx, func(tx *gorm.DB) error {
		loads, err = all[EventLoad](tx.Omit(omitted...))
		if err == nil {
			inbox, err = all[InboxEntry](tx.Omit(omitted...))
		}
		return err
	})
	return loads, inbox, err
}

// CountsUnnamedEvents reports whether a test is from the time when events without a name were every test's conversions.
func (db *DB) CountsUnnamedEvents(ctx context.Context, experimentID string) (bool, error) {
	var found int64
	err := db.read(ctx).Table("tests_of_unnamed_events").Where("experiment_id = ?", experimentID).Count(&found).Error
	return found > 0, err
}

// EventChunk returns one chunk of a part of a load.
func (db *DB) EventChunk(ctx context.Context, blob Blob, part string, seq int) ([]byte, error) {
	var chunk Chunk
	err := db.read(ctx).Take(&chunk, "blob_id = ? AND part = ? AND seq = ?", blob, part, seq).Error
	if errors.Is(err, gorm.ErrRecordNotFound) {
		return nil, ErrBlobGone
	}
	return chunk.Data, err
}

// EventMapping is one version of what a source's event names mean. The latest is in force.
type EventMapping struct {
	ID      int64 // 0 until one is saved
	At      time.Time
	Mapping event.Mapping `gorm:"serializer:json"`
}

// EventMapping returns the mapping in force.
func (db *DB) EventMapping(ctx context.Context) (mapping EventMapping, err error) {
	err = db.read(ctx).Order("id DESC").Limit(1).Find(&mapping).Error
	return mapping, err
}

// AddEventMapping puts a mapping in force.
func (db *DB) AddEventMapping(ctx context.Context, mapping event.Mapping) error {
	return db.write(ctx).Create(&EventMapping{At: db.Now(), Mapping: mapping}).Error
}
