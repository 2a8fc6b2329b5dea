package api

import (
	"fmt"
	"time"

	"github.com/gin-gonic/gin"

	"seglift/analysis"
	"seglift/internal/experiments"
	"seglift/internal/sendlist"
)

// readoutFileName tells one download from the next, by its test and its revision or period.
func readoutFileName(r *analysis.Readout, extension string) string {
	name := sendlist.FileStem(r.Plan.Name)
	if r.Remeasured {
		day := func(t time.Time) string { return t.In(r.Plan.Location()).Format(time.DateOnly) }
		return fmt.Sprintf("%s-roll-out-%s-to-%s.%s", name, day(r.WindowStart), day(r.WindowEnd), extension)
	}
	return name + "-readout" + revisionSuffix(r.Revision, r.SupersededBy > 0) + "." + extension
}

// bundleFileName takes a revision of 0 for the latest.
func bundleFileName(r *experiments.Record, revision int) string {
	if revision == 0 {
		revision = len(r.Readouts)
	}
	return sendlist.FileStem(r.Plan.Name) + "-bundle" + revisionSuffix(revision, revision < len(r.Readouts)) + ".zip"
}

func revisionSuffix(revision int, superseded bool) string {
	switch {
	case revision == 0:
		return "-interim"
	case superseded:
		return fmt.Sprintf("-revision-%d-superseded", revision)
	default:
		return fmt.Sprintf("-revision-%d", revision)
	}
}

// attachOfSegmentation names a download after the segmentation in the path, and its version of the list: "habits-version-2-segments.csv".
func (s *server) attachOfSegmentation(c *gin.Context, mediaType, file string) error {
	segmentation, err := s.app.Segments.Get(c.Request.Context(), c.Param("id"))
	if err != nil {
		return err
	}
	name := sendlist.FileStem(segmentation.Name)
	if segmentation.Version > 1 {
		name += fmt.Sprintf("-version-%d", segmentation.Version)
	}
	attach(c, mediaType, name+"-"+file)
	return nil
}
