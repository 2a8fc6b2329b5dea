package durability

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"flag"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"seglift/storage/backup"
	"seglift/storage/storagetest"
)

var newFixture = flag.String("write-fixture", "", "add this version's database to testdata under a `name`, such as version-2")

// TestEarlierDatabasesOpen holds every later version to what earlier ones stored. Add a fixture
// with each release that changes a stored format, and never replace one that was released:
//
//	go test ./internal/durability -run Earlier -write-fixture version-2
func TestEarlierDatabasesOpen(t *testing.T) {
	t.Parallel()
	if *newFixture != "" {
		writeFixture(t, filepath.Join("testdata", *newFixture))
	}
	fixtures := must(filepath.Glob("testdata/*.db.gz"))(t)
	if len(fixtures) == 0 {
		t.Fatal("there are no fixtures")
	}
	for _, fixture := range fixtures {
		name := strings.TrimSuffix(fixture, ".db.gz")
		t.Run(filepath.Base(name), func(t *testing.T) {
			location := storagetest.SQLite(t)
			check(t, os.WriteFile(location, gunzip(t, fixture), 0o600))
			key, facts, _ := strings.Cut(string(must(os.ReadFile(name+".txt"))(t)), "\n")

			s := open(t, location)
			if diff := cmp.Diff(facts, describe(t, s, key)); diff != "" {
				t.Error(diff)
			}
			closeRunningTest(t, s)
		})
	}
}

func decode[T any](t testing.TB, reply []byte) (value T) {
	t.Helper()
	check(t, json.Unmarshal(reply, &value))
	return value
}

func gunzip(t *testing.T, path string) []byte {
	unpacked := must(gzip.NewReader(bytes.NewReader(must(os.ReadFile(path))(t))))(t)
	return must(io.ReadAll(unpacked))(t)
}

// writeFixture stores a database, and beside it its API key and what describe says of it.
func writeFixture(t *testing.T, name string) {
	s, copied := open(t, storagetest.SQLite(t)), storagetest.SQLite(t)
	key := install(t, s)
	check(t, backup.Write(t.Context(), s.Location, copied))
	check(t, os.MkdirAll(filepath.Dir(name), 0o755))
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	must(packer.Write(must(os.ReadFile(copied))(t)))(t)
	check(t, packer.Close())
	check(t, os.WriteFile(name+".db.gz", packed.Bytes(), 0o644))
	check(t, os.WriteFile(name+".txt", []byte(key+"\n"+describe(t, s, key)), 0o644))
}
