package api

import (
	"context"
	"net/http"
	"reflect"
	"slices"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"seglift/cluster/feature"
	"seglift/handlers/upload"
	"seglift/internal/auth"
	"seglift/internal/customers"
	"seglift/table/orders"
)

// fileOptionFields describes [upload.Form.Options].
var fileOptionFields = []field{
	{name: "sheet", doc: "The sheet of a workbook."},
	{name: "header_row", doc: "The number of the line or row that names the columns, from 1, if it is not found."},
	{name: "separator", doc: "comma, semicolon, tab, bar, spaces or one mark, if what separates the columns is not found."},
	{name: "encoding", doc: "The text's encoding, such as windows-1252, if it is not UTF-8."},
	{name: "date_order", doc: "dmy or mdy, where dates can be read both ways."},
	{name: "decimal", doc: "point or comma, where numbers can be read both ways."},
	{name: "time_zone", doc: "The zone of times written without an offset, such as Europe/Berlin."},
}

// orderColumnFields describes [upload.Form.Mapping].
var orderColumnFields = func() (fields []field) {
	for _, input := range new(orders.Columns).Inputs() {
		fields = append(fields, field{name: input.Name, doc: "Of a log, where it is not recognised: " + input.Help + "."})
	}
	return fields
}()

type datasetPath struct {
	ID string `path:"id" doc:"The dataset's id."`
}

type datasetList struct {
	Datasets []customers.Dataset `json:"datasets"`
}

type newName struct {
	Name string `json:"name"`
}

type roleCorrections struct {
	Columns []feature.Choice `json:"columns"`
}

func datasetOperation(id, method, path, summary string) huma.Operation {
	return huma.Operation{OperationID: id, Method: method, Path: "/datasets" + path, Tags: []string{"Customers"}, Summary: summary}
}

func (s *server) datasetRoutes() {
	create := datasetOperation("upload-dataset", http.MethodPost, "", "Upload customers or an order log")
	create.Description = "Answers once the dataset is stored. A refused file stores nothing."
	create.Responses = s.jsonResponse(reflect.TypeFor[customers.DatasetDetail]())
	create.RequestBody = uploadBody(slices.Concat([]field{
		{name: "file", doc: "CSV or TSV, plain or compressed, an Excel workbook, or Parquet.", required: true, file: true},
		{name: "audience", doc: "A subscriber export. Only those subscribed are kept.", file: true},
		{name: "name", doc: "By default, the file's."},
		{name: "replaces", doc: "Any version of a list of customers. The file becomes its next version, and its frozen segmentations score it."},
		{name: "confirm", doc: "true accepts a new version that was questioned, such as one that lacks many customers."},
		{name: "kind", doc: "customers or orders. By default, recognised from the header."},
		{name: "as_of", doc: "The time that the data describes. By default, now."},
		{name: "rate", doc: "For an order log in several currencies, the worth of all but one of them: JPY=0.0067,EUR=1.08."},
	}, orderColumnFields, fileOptionFields)...)
	s.handleUpload(auth.Manage, create, s.uploadDataset)

	handle(s, auth.Read, datasetOperation("list-datasets", http.MethodGet, "",
		"List the current version of each list of customers, newest first"),
		func(ctx context.Context, _ *struct{}) (*reply[datasetList], error) {
			datasets, err := s.app.Customers.Datasets(ctx)
			return replyWith(datasetList{datasets}, err)
		})
	handle(s, auth.Read, datasetOperation("get-dataset", http.MethodGet, "/{id}", "Get a dataset's columns, roles, preview and load report"),
		func(ctx context.Context, in *datasetPath) (*reply[*customers.DatasetDetail], error) {
			return replyWith(s.app.Customers.Dataset(ctx, in.ID))
		})
	handle(s, auth.Manage, datasetOperation("correct-roles", http.MethodPost, "/{id}/roles", "Correct the roles of a dataset's columns"),
		func(ctx context.Context, in *toID[roleCorrections]) (*reply[*customers.DatasetDetail], error) {
			return replyWith(s.app.Customers.CorrectRoles(ctx, in.ID, in.Body.Columns))
		})
	handle(s, auth.Manage, datasetOperation("rename-dataset", http.MethodPut, "/{id}/name", "Rename a dataset"),
		func(ctx context.Context, in *toID[newName]) (*reply[*customers.DatasetDetail], error) {
			return replyWith(s.app.Customers.Rename(ctx, in.ID, in.Body.Name))
		})
	handle(s, auth.Manage, datasetOperation("delete-dataset", http.MethodDelete, "/{id}",
		"Delete a dataset that no experiment uses, with its segmentations"),
		func(ctx context.Context, in *datasetPath) (*struct{}, error) {
			return nil, s.app.Customers.Delete(ctx, in.ID)
		})
	s.versionRoutes()
}

// toID is a request with a body, for the thing that its path names.
type toID[Body any] struct {
	ID   string `path:"id"`
	Body Body
}

func (s *server) uploadDataset(c *gin.Context, form *upload.Form) (any, error) {
	request, err := form.Dataset()
	if err != nil {
		return nil, err
	}
	return s.app.Customers.Upload(c.Request.Context(), request)
}
