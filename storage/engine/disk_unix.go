//go:build linux || darwin || freebsd

package engine

import "golang.org/x/sys/unix"

// freeBytes returns how much can still be written to the disk that holds a file.
func freeBytes(path string) (free int64, known bool) {
	var disk unix.Statfs_t
	err := unix.Statfs(path, &disk)
	return int64(disk.Bavail) * int64(disk.Bsize), err == nil && disk.Blocks > 0 //nolint:unconvert // their types differ between systems
}
