//go:build services

package engine_test

import (
	"strings"
	"testing"

	"seglift/storage"
	"seglift/storage/storagetest"
)

func TestWrongPostgresURLsAreExplained(t *testing.T) {
	url := storagetest.Postgres(t)
	for wrong, want := range map[string]string{
		url + "&dbname=absent":                  "correct the URL",
		url + "&user=absent&password=secret":    "correct the URL",
		strings.Replace(url, "=test_", "=x", 1): "no schema",
	} {
		if _, err := storage.Open(t.Context(), wrong, storage.Options{}); err == nil || !strings.Contains(err.Error(), want) ||
			strings.Contains(err.Error(), "secret") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
