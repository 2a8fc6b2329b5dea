package storage

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// Epoch names a counter that rises when something that replicas cache stops being true.
type Epoch string

const (
	ErasureEpoch Epoch = "erasure"  // a customer was erased
	AccessEpoch  Epoch = "access"   // a key, session or role was withdrawn
	ServingEpoch Epoch = "serving"  // what a lookup answers changed, as by a cancellation
	PeopleEpoch  Epoch = "people"   // a file of people changed, or a refusal was withdrawn
	RefusalEpoch Epoch = "refusals" // a refusal or a link was added
)

const (
	// EpochLag is how long another process's [DB.Raise] may go unnoticed.
	EpochLag = 250 * time.Millisecond
	// epochTimeout ends the wait for a database that has stopped answering.
	epochTimeout = 3 * time.Second
)

type epochReading struct {
	values map[Epoch]int64
	err    error
	taken  time.Time
}

type epochCache struct {
	latest  atomic.Pointer[epochReading]
	reading sync.Mutex
}

func (c *epochCache) fresh() *epochReading {
	if latest := c.latest.Load(); latest != nil && time.Since(latest.taken) < EpochLag {
		return latest
	}
	return nil
}

// forget waits for a reading in flight, which may have begun before the change.
func (c *epochCache) forget() {
	c.reading.Lock()
	defer c.reading.Unlock()
	c.latest.Store(nil)
}

// Epoch returns a counter's value, cheaply enough for every request: the database is asked
// once per [EpochLag]. It fails when the database does, so that no cache outlives a lost connection.
func (db *DB) Epoch(ctx context.Context, epoch Epoch) (int64, error) {
	values, err := db.Epochs(ctx)
	return values[epoch], err
}

// Epochs is [DB.Epoch] for all the counters at one instant. The caller must not change the map.
func (db *DB) Epochs(ctx context.Context) (map[Epoch]int64, error) {
	reading := db.epochs.fresh()
	if reading == nil {
		reading = db.pollEpochs(ctx)
	}
	return reading.values, reading.err
}

func (db *DB) pollEpochs(ctx context.Context) *epochReading {
	db.epochs.reading.Lock()
	defer db.epochs.reading.Unlock()
	if reading := db.epochs.fresh(); reading != nil {
		return reading
	}
	// Others share this reading, so the caller's cancellation must not fail it.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), epochTimeout)
	defer cancel()
	values, err := db.readEpochs(ctx)
	reading := &epochReading{values, err, time.Now()}
	db.epochs.latest.Store(reading)
	return reading
}

// readEpochs reads what is committed, whatever transaction the context carries.
func (db *DB) readEpochs(ctx context.Context) (map[Epoch]int64, error) {
	var rows []struct {
		Name  Epoch
		Value int64
	}
	if err := db.engine.Reader.WithContext(ctx).Table("epochs").Find(&rows).Error; err != nil {
		return nil, err
	}
	values := make(map[Epoch]int64, len(rows))
	for _, row := range rows {
		values[row.Name] = row.Value
	}
	return values, nil
}

// Raise raises a counter. This process sees the new value as soon as the transaction commits.
func (db *DB) Raise(ctx context.Context, epoch Epoch) error {
	return db.Write(ctx, func(ctx context.Context) error {
		db.transaction(ctx).raisedEpoch = true
		return db.write(ctx).Exec("UPDATE epochs SET value = value + 1 WHERE name = ?", epoch).Error
	})
}
