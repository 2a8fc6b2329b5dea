package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"reflect"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"seglift/analysis"
	"seglift/base/problem"
	"seglift/internal/auth"
	"seglift/internal/report"
	"seglift/internal/results"
)

const (
	readoutTag = "Readouts"
	rolloutTag = "Roll-outs"

	zipMediaType = "application/zip"
)

type readoutReply = reply[*analysis.Readout]

var revisionField = field{name: "revision", doc: "1 is the readout stored at closing. By default, the latest."}

func (s *server) readoutRoutes() {
	get := experimentOperation(readoutTag, "get-readout", http.MethodGet, "/{id}/readout", "Get the readout")
	get.Description = "Until the window has ended its status is waiting, and it holds health checks and no comparison of arms."
	get.Parameters = queryParameters(revisionField)
	s.handleReadout(get, func(c *gin.Context) (*analysis.Readout, error) {
		revision, err := numberQuery(c, "revision")
		if err != nil {
			return nil, err
		}
		return s.app.Results.Readout(c.Request.Context(), c.Param("id"), revision)
	})
	handle(s, auth.Manage, experimentOperation(readoutTag, "close-experiment", http.MethodPost, "/{id}/close",
		"Store the readout for good; 409 while the window is open"),
		func(ctx context.Context, in *toID[*results.Closing]) (*readoutReply, error) {
			readout, err := s.app.Results.Close(ctx, in.ID, *cmp.Or(in.Body, &results.Closing{}))
			if errors.Is(err, results.ErrUnconfirmed) {
				err = problem.Conflict.Errorf("%v To confirm, send {\"confirm_complete\": true}.", err)
			}
			return replyWith(readout, err)
		})
	handle(s, auth.Manage, experimentOperation(readoutTag, "revise-readout", http.MethodPost, "/{id}/revisions",
		"Store a numbered revision from the events as they are now"),
		func(ctx context.Context, in *experimentPath) (*readoutReply, error) {
			return replyWith(s.app.Results.Revise(ctx, in.ID))
		})

	changes := experimentOperation(readoutTag, "get-changes", http.MethodGet, "/{id}/changes",
		"Count the events added or removed since the latest revision")
	handle(s, auth.Read, changes, func(ctx context.Context, in *experimentPath) (*reply[results.Changes], error) {
		return replyWith(s.app.Results.Changes(ctx, in.ID))
	})

	bundle := experimentOperation(readoutTag, "export-bundle", http.MethodGet, "/{id}/bundle.zip",
		"Download the audit bundle for seglift verify")
	bundle.Description = "It holds outcomes only once the test is closed."
	bundle.Parameters, bundle.Responses = queryParameters(revisionField), fileResponse(zipMediaType)
	s.handleRaw(auth.Read, bundle, func(c *gin.Context) error {
		revision, err := numberQuery(c, "revision")
		if err != nil {
			return err
		}
		record, err := s.app.Experiments.Record(c.Request.Context(), c.Param("id"))
		if err != nil {
			return err
		}
		attach(c, zipMediaType, bundleFileName(record, revision))
		return s.app.Results.WriteBundle(c.Request.Context(), c.Writer, c.Param("id"), revision)
	})
}

const excelMediaType = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

var readoutFiles = []struct {
	extension, title, mediaType string
	write                       func(io.Writer, *analysis.Readout) error
}{
	{"html", "one self-contained page", "text/html; charset=utf-8", report.ReadoutHTML},
	{"xlsx", "an Excel workbook", excelMediaType, report.ReadoutExcel},
	{"csv", "tidy CSV", csvMediaType, report.ReadoutCSV},
	{"json", "a JSON file", gin.MIMEJSON, func(w io.Writer, readout *analysis.Readout) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(readout)
	}},
}

// handleReadout adds a route that answers with a readout, and beside it one for each kind of file.
func (s *server) handleReadout(op huma.Operation, read func(*gin.Context) (*analysis.Readout, error)) {
	op.Responses = s.jsonResponse(reflect.TypeFor[analysis.Readout]())
	s.handleRaw(auth.Read, op, func(c *gin.Context) error {
		readout, err := read(c)
		if err == nil {
			c.JSON(http.StatusOK, readout)
		}
		return err
	})
	for _, file := range readoutFiles {
		download := op
		download.OperationID, download.Path = op.OperationID+"-"+file.extension, op.Path+"."+file.extension
		download.Summary, download.Description, download.Responses = "Download it as "+file.title, "", fileResponse(file.mediaType)
		s.handleRaw(auth.Read, download, func(c *gin.Context) error {
			readout, err := read(c)
			if err != nil {
				return err
			}
			attach(c, file.mediaType, readoutFileName(readout, file.extension))
			return file.write(c.Writer, readout)
		})
	}
}
