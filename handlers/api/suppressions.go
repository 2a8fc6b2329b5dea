package api

import (
	"context"
	"net/http"
	"reflect"
	"slices"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"seglift/handlers/upload"
	"seglift/internal/auth"
	"seglift/internal/people"
)

type suppressionSearch struct {
	CustomerID string `query:"customer_id" doc:"An id or an address. Only what keeps that customer from being contacted is listed."`
}

type suppressionLists struct {
	Lists []people.List `json:"lists"`
}

type suppressionListPath struct {
	ID string `path:"id" doc:"The list's id."`
}

func suppressionOperation(id, method, path, summary string) huma.Operation {
	return huma.Operation{OperationID: id, Method: method, Path: "/suppressions" + path, Tags: []string{"Suppression list"}, Summary: summary}
}

func (s *server) suppressionRoutes() {
	handle(s, auth.Read, suppressionOperation("count-suppressions", http.MethodGet, "", "Count those who must not be contacted"),
		func(ctx context.Context, _ *struct{}) (*reply[people.Change], error) {
			count, err := s.app.People.Count(ctx)
			return replyWith(people.Change{Count: count, NotFound: []string{}}, err)
		})
	handle(s, auth.Read, suppressionOperation("list-suppressions", http.MethodGet, "/entries", "See why people are on the list"),
		func(ctx context.Context, in *suppressionSearch) (*reply[*people.Overview], error) {
			return replyWith(s.app.People.Overview(ctx, in.CustomerID))
		})
	handle(s, auth.Manage, suppressionOperation("suppress", http.MethodPost, "", "Add customers to the list"),
		func(ctx context.Context, in *struct{ Body customerList }) (*reply[*people.Change], error) {
			return replyWith(s.app.People.Suppress(ctx, people.Naming{Typed: in.Body.ids()}))
		})
	handle(s, auth.Manage, suppressionOperation("unsuppress", http.MethodPost, "/remove", "Take customers off the list"),
		func(ctx context.Context, in *struct{ Body customerList }) (*reply[*people.Change], error) {
			return replyWith(s.app.People.Unsuppress(ctx, people.Naming{Typed: in.Body.ids()}))
		})

	file := suppressionOperation("upload-suppressions", http.MethodPost, "/upload", "Add a file's customers to the list")
	file.Description = "Reads every sheet of a workbook. Of an export that has both kinds of rows, it leaves out those who are subscribed."
	file.Responses = s.jsonResponse(reflect.TypeFor[people.Change]())
	file.RequestBody = uploadBody(slices.Concat(listFields, fileOptionFields)...)
	s.handleUpload(auth.Manage, file, s.uploadSuppressions)

	handle(s, auth.Read, suppressionOperation("list-suppression-files", http.MethodGet, "/files", "List the files that can be taken back"),
		func(ctx context.Context, _ *struct{}) (*reply[suppressionLists], error) {
			lists, err := s.app.People.Lists(ctx)
			return replyWith(suppressionLists{lists}, err)
		})
	handle(s, auth.Manage, suppressionOperation("take-back-suppressions", http.MethodDelete, "/files/{id}", "Take back a file's entries"),
		func(ctx context.Context, in *suppressionListPath) (*struct{}, error) {
			return nil, s.app.People.TakeBack(ctx, in.ID)
		})

	all := suppressionOperation("export-suppressions", http.MethodGet, ".csv", "Download the list")
	all.Parameters = queryParameters(field{name: "details", doc: "With true, a row for each person, with reason, date and source."})
	all.Responses = fileResponse(csvMediaType)
	s.handleRaw(auth.Read, all, func(c *gin.Context) error {
		attach(c, csvMediaType, "suppressions.csv")
		if c.Query("details") == "true" {
			return s.app.People.WriteDetails(c.Request.Context(), c.Writer)
		}
		return s.app.People.WriteKeys(c.Request.Context(), c.Writer)
	})
}

func (s *server) uploadSuppressions(c *gin.Context, form *upload.Form) (any, error) {
	file, err := form.File("file")
	if err != nil {
		return nil, err
	}
	listed, err := s.app.People.ReadList(c.Request.Context(), file, form.Options(), form.Value("id"))
	if err != nil {
		return nil, err
	}
	return s.app.People.Suppress(c.Request.Context(), people.Naming{File: listed})
}

// listFields describes the upload of a plain list of customers.
var listFields = []field{
	{name: "file", doc: "A list of customers, with or without a header.", required: true, file: true},
	{name: "id", doc: "The column of customer ids, if its header is not a usual one."},
}
