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
	"seglift/table"
)

func (s *server) suppressionRoutes() {
	operation := func(id, method, path, summary string) huma.Operation {
		return huma.Operation{OperationID: id, Method: method, Path: "/suppressions" + path, Tags: []string{"Suppression list"}, Summary: summary}
	}
	type listReply = reply[people.SuppressionList]
	handle(s, auth.Read, operation("count-suppressions", http.MethodGet, "", "Count those who must not be contacted"),
		func(ctx context.Context, _ *struct{}) (*listReply, error) {
			return replyWith(s.app.People.Suppressions(ctx))
		})
	handle(s, auth.Manage, operation("suppress", http.MethodPost, "", "Add customers to the list"),
		func(ctx context.Context, in *struct{ Body customerList }) (*listReply, error) {
			return replyWith(s.app.People.Suppress(ctx, table.StringsOf(in.Body.ids()...)))
		})
	handle(s, auth.Manage, operation("unsuppress", http.MethodPost, "/remove", "Take customers off the list"),
		func(ctx context.Context, in *struct{ Body customerList }) (*listReply, error) {
			return replyWith(s.app.People.Unsuppress(ctx, table.StringsOf(in.Body.ids()...)))
		})

	file := operation("upload-suppressions", http.MethodPost, "/upload", "Add a file's customers to the list")
	file.Responses = s.jsonResponse(reflect.TypeFor[people.SuppressionList]())
	file.RequestBody = uploadBody(slices.Concat(listFields, fileOptionFields)...)
	s.handleUpload(auth.Manage, file, func(c *gin.Context, form *upload.Form) (any, error) {
		file, err := form.File("file")
		if err != nil {
			return nil, err
		}
		ids, err := s.app.People.ReadIDs(c.Request.Context(), file, form.Options(), form.Value("id"))
		if err != nil {
			return nil, err
		}
		return s.app.People.Suppress(c.Request.Context(), ids)
	})

	all := operation("export-suppressions", http.MethodGet, ".csv", "Download the list")
	all.Responses = fileResponse(csvMediaType)
	s.handleRaw(auth.Read, all, func(c *gin.Context) error {
		attach(c, csvMediaType, "suppressions.csv")
		return s.app.People.WriteSuppressions(c.Request.Context(), c.Writer)
	})
}

// listFields describes the upload of a plain list of customers.
var listFields = []field{
	{name: "file", doc: "A list of customers, with or without a header.", required: true, file: true},
	{name: "id", doc: "The column of customer ids, if its header is not a usual one."},
}
