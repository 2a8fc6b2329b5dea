// Package api is the JSON API under /api/v1. Each route parses, calls one use case and renders,
// and the OpenAPI document is generated from the same declarations.
package api

import (
	"net/http"
	"path"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"seglift/handlers/access"
	"seglift/internal/app"
	"seglift/internal/auth"
)

// Prefix is where the API is served.
const Prefix = "/api/v1"

type server struct {
	app    *app.App
	router access.Router
	huma   huma.API

	operations []*huma.Operation
}

// Mount adds the API's routes, and returns their description.
func Mount(router access.Router, a *app.App) Reference {
	s := &server{app: a, router: router}
	s.huma = huma.NewAPI(huma.Config{
		OpenAPI: emptyDocument(), Formats: huma.DefaultFormats, DefaultFormat: "application/json",
		Transformers: []huma.Transformer{rewordValidation},
	}, adapter{router})
	s.huma.OpenAPI().OnAddOperation = []huma.AddOpFunc{s.noteOperation}

	s.datasetRoutes()
	s.segmentationRoutes()
	s.erasureRoutes()

	s.experimentRoutes()
	runRoutes{server: s}.mount()
	s.entryRoutes()
	s.suppressionRoutes()
	s.eventRoutes()
	s.readoutRoutes()
	s.rolloutRoutes()
	s.slotRoutes()
	s.holdoutRoutes()
	s.impactRoutes()

	s.warehouseRoutes()

	s.documentRoute()
	return s.reference()
}

func emptyDocument() *huma.OpenAPI {
	return &huma.OpenAPI{
		OpenAPI: "3.1.0",
		Info: &huma.Info{
			Title: "seglift", Version: "1",
			Description: "Segment customers, register a test, fetch its assignments, report events and read out the verdict. " +
				"Rates are fractions. Errors are RFC 9457 problem documents.",
		},
		Servers: []*huma.Server{{URL: Prefix}},
		Components: &huma.Components{
			Schemas: huma.NewMapRegistry("#/components/schemas/", schemaName),
			SecuritySchemes: map[string]*huma.SecurityScheme{
				"bearer": {Type: "http", Scheme: "bearer", Description: "An API key."},
				"basic":  {Type: "http", Scheme: "basic", Description: "An API key as the password, or as the user name with no password."},
			},
		},
	}
}

// schemaName starts with the package, because several of them have a Segment.
func schemaName(t reflect.Type, hint string) string {
	name := huma.DefaultSchemaNamer(t, hint)
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch owner := path.Base(t.PkgPath()); owner {
	case ".", "api", "app", "v2":
		return name
	default:
		return strings.ToUpper(owner[:1]) + owner[1:] + name
	}
}

func (s *server) documentRoute() {
	s.handleRaw(auth.Public, huma.Operation{
		OperationID: "get-openapi", Method: http.MethodGet, Path: "/openapi.json", Tags: []string{"Service"},
		Summary: "Get this OpenAPI document", Responses: fileResponse("application/json"),
	}, func(c *gin.Context) error {
		c.JSON(http.StatusOK, s.huma.OpenAPI())
		return nil
	})
}
