package api

import (
	"mime"
	"net/http"
	"slices"
	"strconv"

	"github.com/gin-gonic/gin"

	"seglift/base/problem"
	"seglift/handlers/upload"
	"seglift/internal/auth"
	"seglift/internal/report/segmentreport"
)

const csvMediaType = "text/csv; charset=utf-8"

// attach makes the response a download.
func attach(c *gin.Context, mediaType, fileName string) {
	c.Header("Content-Type", mediaType)
	c.Header("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": fileName}))
}

// warnInHeaders is for a download, which has no place for warnings.
func warnInHeaders(c *gin.Context, warnings []problem.Warning) {
	for _, warning := range warnings {
		c.Writer.Header().Add("Seglift-Warning", strconv.QuoteToASCII(warning.Message))
	}
}

func (s *server) segmentDownloads() {
	download := func(id, file, mediaType, summary string, write func(*gin.Context) error, query ...field) {
		op := segmentationOperation(id, http.MethodGet, "/{id}/"+file, summary)
		op.Responses, op.Parameters = fileResponse(mediaType), queryParameters(query...)
		s.handleRaw(auth.Read, op, func(c *gin.Context) error {
			if err := s.attachOfSegmentation(c, mediaType, file); err != nil {
				return err
			}
			return write(c)
		})
	}
	download("download-segments", "segments.csv", csvMediaType, "Download each customer's segment", s.writeSegments)
	download("download-model", "model.json", gin.MIMEJSON, "Download the model, for seglift score", s.writeModel)
	download("download-segment-report", "report.html", "text/html; charset=utf-8", "Download the report, as one file that opens offline",
		s.writeSegmentReport)
	download("download-linkage", "linkage.csv", csvMediaType, "Download a tree's merges, in SciPy's four columns", s.writeLinkage)
	download("score-dataset", "scores.csv", csvMediaType, "Place another dataset's customers in these segments", s.writeScores,
		field{name: "dataset_id", doc: "The customers to score, as of their own time.", required: true},
		field{name: "probabilities", doc: "true adds a mixture's probability of each segment."})

	file := segmentationOperation("score-file", http.MethodPost, "/{id}/scores.csv",
		"Place a file's customers in these segments, and store nothing")
	file.Responses = fileResponse(csvMediaType)
	file.RequestBody = uploadBody(slices.Concat([]field{
		{name: "file", doc: "Read as the segmentation's own dataset was.", required: true, file: true},
		{name: "as_of", doc: "The time that the data describes. By default, now."},
		{name: "probabilities", doc: "true adds a mixture's probability of each segment."},
	}, orderColumnFields, fileOptionFields)...)
	s.handleForm(auth.Read, file, s.scoreFile)
}

func (s *server) writeSegments(c *gin.Context) error {
	members, err := s.app.Segments.Members(c.Request.Context(), c.Param("id"))
	if err != nil {
		return err
	}
	return members.WriteCSV(c.Writer)
}

func (s *server) writeModel(c *gin.Context) error {
	model, err := s.app.Segments.Model(c.Request.Context(), c.Param("id"))
	if err != nil {
		return err
	}
	return model.Save(c.Writer)
}

func (s *server) writeSegmentReport(c *gin.Context) error {
	segmentation, err := s.app.Segments.Get(c.Request.Context(), c.Param("id"))
	if err != nil {
		return err
	}
	if segmentation.Result == nil {
		return problem.Conflict.Errorf("only a ready segmentation has a report, and this one's status is %s", segmentation.Status)
	}
	return segmentreport.HTML(c.Writer, segmentation.Result, segmentation.Name)
}

func (s *server) writeLinkage(c *gin.Context) error {
	model, err := s.app.Segments.Model(c.Request.Context(), c.Param("id"))
	if err != nil {
		return err
	}
	return model.WriteLinkage(c.Writer)
}

func (s *server) writeScores(c *gin.Context) error {
	probabilities, err := flagQuery(c, "probabilities")
	if err != nil {
		return err
	}
	scored, err := s.app.Segments.Score(c.Request.Context(), c.Param("id"), c.Query("dataset_id"), probabilities)
	if err != nil {
		return err
	}
	warnInHeaders(c, scored.Warnings)
	return scored.WriteCSV(c.Writer)
}

func (s *server) scoreFile(c *gin.Context, form *upload.Form) error {
	request, err := form.Dataset()
	if err != nil {
		return err
	}
	probabilities, err := form.Flag("probabilities")
	if err != nil {
		return err
	}
	scored, err := s.app.Segments.ScoreFile(c.Request.Context(), c.Param("id"), request, probabilities)
	if err != nil {
		return err
	}
	if err := s.attachOfSegmentation(c, csvMediaType, "scores.csv"); err != nil {
		return err
	}
	warnInHeaders(c, scored.Warnings)
	return scored.WriteCSV(c.Writer)
}
