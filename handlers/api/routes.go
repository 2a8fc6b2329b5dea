package api

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strconv"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humagin"
	"github.com/gin-gonic/gin"

	"seglift/base/problem"
	"seglift/handlers/access"
	"seglift/handlers/upload"
	"seglift/internal/auth"
)

// reply is a JSON response.
type reply[T any] struct{ Body T }

// replyWith wraps a use case's result, as in `return replyWith(s.app.Dataset(ctx, in.ID))`.
func replyWith[T any](body T, err error) (*reply[T], error) { return &reply[T]{body}, err }

// handle adds a JSON route, whose input and output types describe it. Its path is relative to [Prefix].
func handle[I, O any](s *server, needs auth.Permission, op huma.Operation, handler func(context.Context, *I) (*O, error)) {
	s.describe(&op, needs)
	op.Metadata = map[string]any{permissionKey: needs}
	op.MaxBodyBytes = access.MaxBodyBytes
	op.BodyReadTimeout = -1 // the server's own applies
	huma.Register(s.huma, op, func(ctx context.Context, in *I) (*O, error) {
		out, err := handler(ctx, in)
		if err != nil {
			return nil, problemDocument(ctx, err)
		}
		return out, nil
	})
}

// handleRaw adds a route that streams, or is too hot for reflection. Its path parameters are
// described here, and op describes the rest.
func (s *server) handleRaw(needs auth.Permission, op huma.Operation, handler func(*gin.Context) error) {
	for _, match := range slices.Backward(pathParameter.FindAllStringSubmatch(op.Path, -1)) {
		op.Parameters = slices.Insert(slices.Clone(op.Parameters), 0,
			&huma.Param{Name: match[1], In: "path", Required: true, Schema: &huma.Schema{Type: huma.TypeString}})
	}
	s.describe(&op, needs)
	s.huma.OpenAPI().AddOperation(&op)
	s.router.Handle(op.Method, ginPath(op.Path), needs, failing(handler))
}

// handleUpload adds a route that takes a multipart form and answers in JSON.
func (s *server) handleUpload(needs auth.Permission, op huma.Operation, handler func(*gin.Context, *upload.Form) (any, error)) {
	s.handleForm(needs, op, func(c *gin.Context, form *upload.Form) error {
		answer, err := handler(c, form)
		if err == nil {
			c.JSON(http.StatusOK, answer)
		}
		return err
	})
}

// handleForm is handleUpload for a handler that writes its own answer.
func (s *server) handleForm(needs auth.Permission, op huma.Operation, handler func(*gin.Context, *upload.Form) error) {
	fields := slices.Sorted(maps.Keys(op.RequestBody.Content[gin.MIMEMultipartPOSTForm].Schema.Properties))
	s.handleRaw(needs, op, func(c *gin.Context) error {
		c.Set(formFields, fields)
		form, err := upload.Receive(c.Request)
		if err != nil {
			return err
		}
		defer form.Close()
		if err := form.Only(fields); err != nil {
			return err
		}
		return handler(c, form)
	})
}

// failing answers a handler's error with a problem document.
func failing(handler func(*gin.Context) error) gin.HandlerFunc {
	return func(c *gin.Context) {
		if err := handler(c); err != nil {
			Fail(c, err)
		}
	}
}

// describe adds what all operations share: the key scopes that may call it, and the shape of its errors.
func (s *server) describe(op *huma.Operation, needs auth.Permission) {
	responses := map[string]*huma.Response{"default": {
		Description: "A refusal or a failure",
		Content:     map[string]*huma.MediaType{problemMediaType: {Schema: s.schema(reflect.TypeFor[Refusal]())}},
	}}
	maps.Copy(responses, op.Responses)
	op.Responses = responses
	for _, scope := range auth.Scopes {
		if needs != auth.Public && (auth.Caller{Scope: scope}).Can(needs) {
			op.Security = append(op.Security, map[string][]string{"bearer": {string(scope)}}, map[string][]string{"basic": {string(scope)}})
		}
	}
}

func (s *server) schema(t reflect.Type) *huma.Schema {
	return s.huma.OpenAPI().Components.Schemas.Schema(t, true, "")
}

// jsonResponse describes a raw route's JSON reply.
func (s *server) jsonResponse(t reflect.Type) map[string]*huma.Response {
	return successResponse("application/json", s.schema(t))
}

// fileResponse describes a download.
func fileResponse(mediaType string) map[string]*huma.Response {
	return successResponse(mediaType, nil)
}

func successResponse(mediaType string, schema *huma.Schema) map[string]*huma.Response {
	return map[string]*huma.Response{"200": {Description: "OK", Content: map[string]*huma.MediaType{mediaType: {Schema: schema}}}}
}

// field describes one query parameter or one field of an upload.
type field struct {
	name, doc      string
	required, file bool
}

// queryParameters describes a raw route's query.
func queryParameters(fields ...field) []*huma.Param {
	parameters := make([]*huma.Param, len(fields))
	for i, f := range fields {
		parameters[i] = &huma.Param{
			Name: f.name, In: "query", Description: f.doc, Required: f.required, Schema: &huma.Schema{Type: huma.TypeString},
		}
	}
	return parameters
}

// numberQuery reads a whole number from 1, or gives 0 if the parameter is absent.
func numberQuery(c *gin.Context, name string) (int, error) {
	if c.Query(name) == "" {
		return 0, nil
	}
	number, err := strconv.Atoi(c.Query(name))
	if err != nil || number < 1 {
		return 0, problem.Fieldf(name, "must be a whole number, from 1")
	}
	return number, nil
}

// flagQuery reads true or false, or gives false if the parameter is absent.
func flagQuery(c *gin.Context, name string) (bool, error) {
	flag, err := strconv.ParseBool(cmp.Or(c.Query(name), "false"))
	if err != nil {
		return false, problem.Fieldf(name, "must be true or false")
	}
	return flag, nil
}

// uploadBody describes a multipart form.
func uploadBody(fields ...field) *huma.RequestBody {
	form := &huma.Schema{Type: huma.TypeObject, Properties: map[string]*huma.Schema{}}
	for _, f := range fields {
		form.Properties[f.name] = &huma.Schema{Type: huma.TypeString, Description: f.doc}
		if f.file {
			form.Properties[f.name].Format = "binary"
		}
		if f.required {
			form.Required = append(form.Required, f.name)
		}
	}
	return &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{gin.MIMEMultipartPOSTForm: {Schema: form}}}
}

var pathParameter = regexp.MustCompile(`\{(\w+)\}`)

func ginPath(path string) string { return Prefix + pathParameter.ReplaceAllString(path, ":$1") }

const permissionKey = "permission"

// adapter has huma add its routes through the gate, like any others.
type adapter struct{ router access.Router }

func (a adapter) Handle(op *huma.Operation, handler func(huma.Context)) {
	a.router.Handle(op.Method, ginPath(op.Path), op.Metadata[permissionKey].(auth.Permission), func(c *gin.Context) {
		handler(humagin.NewContext(op, c))
	})
}

// ServeHTTP completes huma's interface. Requests arrive through gin, never here.
func (adapter) ServeHTTP(w http.ResponseWriter, r *http.Request) { http.NotFound(w, r) }
