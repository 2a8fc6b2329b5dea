package snapshot

import (
	"context"
	"testing"

	"seglift/storage"
	"seglift/storage/storagetest"
)

type megabytes int

func TestCacheKeepsWhatIsRecentAndStillTrue(t *testing.T) {
	t.Parallel()
	store := New(storagetest.New(t), nil, 10<<20)
	memo := NewMemo[string, string](func(m megabytes) int { return int(m) << 20 })
	fetch := func(id, version string, size megabytes, wantLoad bool) {
		t.Helper()
		loaded := false
		got, err := memo.Get(t.Context(), store, id, version, func(context.Context) (megabytes, error) {
			loaded = true
			return size, nil
		})
		if got != size || err != nil || loaded != wantLoad {
			t.Errorf("%s %s: got %d, %v, and loaded is %t", id, version, got, err, loaded)
		}
	}
	fetch("a", "1", 4, true)
	fetch("b", "1", 4, true)
	fetch("b", "2", 4, true)
	fetch("a", "1", 4, false) // b's second version took the place of its first
	fetch("c", "1", 4, true)
	fetch("a", "1", 4, false)
	fetch("b", "2", 4, true)
	fetch("huge", "1", 20, true)
	fetch("huge", "1", 20, false)
	if err := store.DB.Raise(t.Context(), storage.ErasureEpoch); err != nil {
		t.Fatal(err)
	}
	fetch("huge", "1", 20, true)
}
