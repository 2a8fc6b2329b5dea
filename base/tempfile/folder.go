package tempfile

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// Folder is a private temporary folder, for a library that names its own files. Its process
// holds a lock on it, by which the next [NewFolder] tells what a crash left behind, and removes that.
type Folder struct {
	Path string
	lock *flock.Flock
}

const folderPrefix = "seglift-folder-"

// NewFolder returns an empty folder, which lasts until Close.
func NewFolder() (*Folder, error) {
	removeAbandoned()
	path, err := os.MkdirTemp("", folderPrefix)
	if err != nil {
		return nil, err
	}
	// The lock gets its name only once it is held, so that nobody takes a new folder for an abandoned one.
	folder := &Folder{Path: path, lock: flock.New(filepath.Join(path, "new"))}
	err = folder.lock.Lock()
	if err == nil {
		err = os.Rename(folder.lock.Path(), filepath.Join(path, "lock"))
	}
	if err != nil {
		return nil, errors.Join(err, folder.Close())
	}
	return folder, nil
}

// Close removes the folder and all that it holds.
func (f *Folder) Close() error { return errors.Join(f.lock.Close(), os.RemoveAll(f.Path)) }

func removeAbandoned() {
	locks, _ := filepath.Glob(filepath.Join(os.TempDir(), folderPrefix+"*", "lock"))
	for _, path := range locks {
		folder := Folder{Path: filepath.Dir(path), lock: flock.New(path)}
		if free, _ := folder.lock.TryLock(); free {
			_ = folder.Close() // what cannot be removed now is tried again next time
		}
	}
}
