package api

import (
	"context"
	"net/http"
	"reflect"
	"slices"

	"github.com/gin-gonic/gin"

	"seglift/handlers/upload"
	"seglift/internal/auth"
	"seglift/internal/experiments"
	"seglift/internal/imports"
)

var importFields = []field{
	{name: "plan", doc: "The plan in YAML or JSON, as a field or a file. Variants may have the names of the file's groups.", required: true},
	{name: "file", doc: "One row for each customer: customer_id, segment, arm, and maybe converted and value.", required: true, file: true},
	{name: "segmentation_id", doc: "Frozen segments, for a file with outcomes that has no segments of its own."},
	{name: "id", doc: "The column of customer ids."},
	{name: "segment_column"}, {name: "arm_column"}, {name: "outcome_column"}, {name: "value_column"},
	{name: "arm_names", doc: "The file's own names, as in Promo=tailored,Control=generic."},
	{name: "replaces", doc: "A mistaken import, which is archived as this one is stored."},
}

func (s *server) importRoutes(tag string) {
	imported := experimentOperation(tag, "import-experiment", http.MethodPost, "/import", "Import a test that was randomized elsewhere")
	imported.Description = "A file with outcomes is read out and closed at once. One with only arms is read from the event log. " +
		"Its other columns are kept as a dataset, to learn from."
	imported.Responses = s.jsonResponse(reflect.TypeFor[experiments.Experiment]())
	imported.RequestBody = uploadBody(slices.Concat(importFields, fileOptionFields)...)
	s.handleUpload(auth.Manage, imported, func(c *gin.Context, form *upload.Form) (any, error) {
		request, err := form.Import()
		if err != nil {
			return nil, err
		}
		return s.app.ImportExperiment(c.Request.Context(), request)
	})

	preview := experimentOperation(tag, "preview-import", http.MethodPost, "/import/preview", "Say what an import would store")
	preview.Responses, preview.RequestBody = s.jsonResponse(reflect.TypeFor[imports.Preview]()), imported.RequestBody
	s.handleUpload(auth.Manage, preview, func(c *gin.Context, form *upload.Form) (any, error) {
		request, err := form.Import()
		if err != nil {
			return nil, err
		}
		return s.app.PreviewImport(c.Request.Context(), request)
	})

	handle(s, auth.Manage, experimentOperation(tag, "archive-import", http.MethodPost, "/{id}/archive", "Put away a mistaken import"),
		func(ctx context.Context, in *experimentPath) (*experimentReply, error) {
			return replyWith(s.app.Imports.Archive(ctx, in.ID))
		})
	handle(s, auth.Manage, experimentOperation(tag, "restore-import", http.MethodPost, "/{id}/restore", "Bring back an archived import"),
		func(ctx context.Context, in *experimentPath) (*experimentReply, error) {
			return replyWith(s.app.Imports.Restore(ctx, in.ID))
		})
}
