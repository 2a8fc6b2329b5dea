//go:build services

package durability

import (
	"testing"

	"seglift/storage/backup"
	"seglift/storage/storagetest"
)

func TestMoveToPostgresAndBack(t *testing.T) {
	t.Parallel()
	s := open(t, storagetest.SQLite(t))
	key := install(t, s)
	facts, readout := describe(t, s, key), closedReadout(t, s)
	s.Close()
	check(t, s.DB.Close())

	url, copied := storagetest.Postgres(t), storagetest.SQLite(t)
	must(backup.Move(t.Context(), s.Location, url))(t)
	check(t, backup.Write(t.Context(), url, copied))
	wantSame(t, open(t, url), key, facts, readout)
	wantSame(t, open(t, copied), key, facts, readout)
}
