package tempfile

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestOnlyAnAbandonedFolderIsRemoved(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	inUse, err1 := NewFolder()
	abandoned, err2 := NewFolder()
	if err := errors.Join(err1, err2); err != nil {
		t.Fatal(err)
	}
	_ = abandoned.lock.Close() // as the death of its process would
	next, err := NewFolder()
	if err != nil {
		t.Fatal(err)
	}
	_ = next.Close()
	if left, _ := filepath.Glob(filepath.Join(os.TempDir(), "*")); !slices.Equal(left, []string{inUse.Path}) {
		t.Errorf("got %v, want only %s", left, inUse.Path)
	}
	_ = inUse.Close()
}
