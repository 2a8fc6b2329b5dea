package tablefile

import (
	"runtime/debug"

	"seglift/base/problem"
)

// leastTableBytes is what a machine with 4 GB has room for.
const leastTableBytes = 3_000_000_000

// MemoryLimit returns the bytes that what is read of one file may take: four fifths of the process's limit,
// which leaves the rest for the work that follows.
func MemoryLimit() int { return max(leastTableBytes, int(debug.SetMemoryLimit(-1)/5*4)) }

// IsLarge reports, without reading the file, whether it may need so much memory that a second one like it should wait.
func (f *File) IsLarge() bool {
	const large = 64 << 20
	return f.workbook != nil || f.source.plainSize() > large // a workbook does not say how much it unpacks to
}

// memoryUse counts what a table takes while it is read, since rows and columns do not say how long its text is.
type memoryUse struct{ bytes, limit int }

// add reports whether there is still room with a block's text.
func (m *memoryUse) add(part *blockAndIDs) bool {
	const copiesOfLevels = 3 // at the most, while the blocks are joined and the column is stored
	m.bytes += part.ids.TextBytes()
	for _, cells := range part.columns {
		if cells.levels != nil {
			m.bytes += copiesOfLevels * cells.levels.TextBytes()
		}
	}
	return m.bytes <= m.limit
}

func (m *memoryUse) refusal(file string) error {
	return problem.TooLarge.Errorf(
		"%s needs more than the %.1f GB of memory that a table may take here; leave out long text and unneeded columns",
		file, float64(m.limit)/1e9)
}
