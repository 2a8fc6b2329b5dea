package eventlog

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"seglift/analysis/event"
	"seglift/storage"
	"seglift/storage/storagetest"
)

type discarding struct{ span event.Span }

func (d discarding) Needs(span event.Span) bool { return span.Overlaps(d.span) }
func (discarding) Add(*event.Batch)             {}

// BenchmarkScanOfAnOldMonth compares a year's last export with all 52 of them, in time and in the size of the database's file.
func BenchmarkScanOfAnOldMonth(b *testing.B) {
	for _, exports := range []int{1, 52} {
		b.Run(fmt.Sprint("exports=", exports), func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "seglift.db")
			log := newLog(storagetest.Open(b, path, storage.Options{}))
			for week := 53 - exports; week <= 52; week++ {
				upload(b, log, yearToDate(4000, week))
			}
			for b.Loop() {
				noError(b, log.Scan(b.Context(), "test", start.AddDate(2, 0, 0), discarding{february}))
			}
			noError(b, log.db.Close())
			file, err := os.Stat(path)
			noError(b, err)
			b.ReportMetric(float64(file.Size())/1e6, "MB")
		})
	}
}
