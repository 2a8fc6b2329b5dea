package api

import (
	"context"
	"net/http"
	"reflect"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"seglift/handlers/upload"
	"seglift/internal/auth"
	"seglift/internal/customers"
	"seglift/internal/events"
	"seglift/internal/results"
)

const warehouseTag = "Warehouses"

type sourcePath struct {
	ID string `path:"id" doc:"The source's id."`
}

type sourceList struct {
	Sources []events.Source `json:"sources"`
}

type countRequest struct {
	SourceID string `json:"source_id"`
}

func sourceOperation(id, method, path, summary string) huma.Operation {
	return huma.Operation{OperationID: id, Method: method, Path: "/sources" + path, Tags: []string{warehouseTag}, Summary: summary}
}

func (s *server) warehouseRoutes() {
	handle(s, auth.Administer, sourceOperation("list-sources", http.MethodGet, "", "List the warehouse sources"),
		func(ctx context.Context, _ *struct{}) (*reply[sourceList], error) {
			sources, err := s.app.Events.Sources(ctx)
			return replyWith(sourceList{sources}, err)
		})
	handle(s, auth.Administer, sourceOperation("add-source", http.MethodPost, "",
		"Name a Trino or PostgreSQL warehouse, and check its queries"),
		func(ctx context.Context, in *struct{ Body events.Source }) (*reply[*events.Source], error) {
			in.Body.ID = ""
			return replyWith(s.app.Events.SaveSource(ctx, in.Body))
		})
	handle(s, auth.Administer, sourceOperation("replace-source", http.MethodPut, "/{id}", "Change a source"),
		func(ctx context.Context, in *toID[events.Source]) (*reply[*events.Source], error) {
			in.Body.ID = in.ID
			return replyWith(s.app.Events.SaveSource(ctx, in.Body))
		})
	handle(s, auth.Administer, sourceOperation("delete-source", http.MethodDelete, "/{id}", "Delete a source; what was read from it stays"),
		func(ctx context.Context, in *sourcePath) (*struct{}, error) {
			return nil, s.app.Events.DeleteSource(ctx, in.ID)
		})
	handle(s, auth.Manage, sourceOperation("load-customers", http.MethodPost, "/{id}/datasets", "Store the source's customers as a dataset"),
		func(ctx context.Context, in *sourceLoad) (*reply[*customers.DatasetDetail], error) {
			return replyWith(s.app.Customers.Load(ctx, customers.SourceLoad{SourceID: in.ID, Replaces: in.Replaces, Confirmed: in.Confirm}))
		})
	s.countingRoutes()
}

func (s *server) countingRoutes() {
	count := experimentOperation(warehouseTag, "count-in-warehouse", http.MethodPost, "/{id}/warehouse", "Count a test's outcomes in a source")
	count.DefaultStatus = http.StatusAccepted
	count.Description = "The count runs in the background: get it until its status is ready or failed. " +
		"The test is then read from these outcomes, not from the event log. Count again once the window has ended."
	handle(s, auth.Manage, count, func(ctx context.Context, in *toID[countRequest]) (*reply[*results.Count], error) {
		return replyWith(s.app.Results.StartCount(ctx, in.ID, in.Body.SourceID))
	})
	handle(s, auth.Read, experimentOperation(warehouseTag, "get-warehouse-count", http.MethodGet, "/{id}/warehouse",
		"Get the status of the latest count"),
		func(ctx context.Context, in *experimentPath) (*reply[*results.Count], error) {
			return replyWith(s.app.Results.Count(ctx, in.ID))
		})
	handle(s, auth.Manage, experimentOperation(warehouseTag, "use-event-log", http.MethodDelete, "/{id}/warehouse",
		"Read an open test from the event log again"),
		func(ctx context.Context, in *experimentPath) (*struct{}, error) {
			return nil, s.app.Results.UseEventLog(ctx, in.ID)
		})

	const sqlMediaType = "application/sql"
	sql := experimentOperation(warehouseTag, "get-warehouse-sql", http.MethodGet, "/{id}/warehouse.sql",
		"Download the SQL that counts a test's outcomes, for any warehouse")
	sql.Parameters = queryParameters(
		field{name: "times", doc: "The type of the events' times: zoned (the default), local or date."},
		field{name: "dialect", doc: "standard (the default, for PostgreSQL and Trino), bigquery, snowflake or redshift."})
	sql.Responses = fileResponse(sqlMediaType)
	s.handleRaw(auth.Read, sql, func(c *gin.Context) error {
		text, err := s.app.Results.WarehouseSQL(c.Request.Context(), c.Param("id"), c.Query("times"), c.Query("dialect"))
		if err == nil {
			attach(c, sqlMediaType, "warehouse.sql")
			c.String(http.StatusOK, "%s", text)
		}
		return err
	})

	result := experimentOperation(warehouseTag, "import-warehouse-result", http.MethodPost, "/{id}/warehouse/result",
		"Upload the result of that SQL")
	result.RequestBody = uploadBody(append([]field{{name: "file", doc: "The whole result, with all its columns.",
		required: true, file: true}}, fileOptionFields...)...)
	result.Responses = s.jsonResponse(reflect.TypeFor[results.Counted]())
	s.handleUpload(auth.Manage, result, func(c *gin.Context, form *upload.Form) (any, error) {
		file, err := form.File("file")
		if err != nil {
			return nil, err
		}
		return s.app.Results.ImportWarehouseResult(c.Request.Context(), c.Param("id"), file, form.Options())
	})
}
