package bulk

import "golang.org/x/sys/unix"

// askForHugePages takes memory that begins on a page, as all of Go's large allocations do.
func askForHugePages(memory []byte) {
	_ = unix.Madvise(memory, unix.MADV_HUGEPAGE) // where it is refused, the usual pages serve
}
