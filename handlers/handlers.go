// Package handlers assembles the service's HTTP side: the pages, the JSON API, and the routes
// that operators watch.
package handlers

import (
	"cmp"
	"log/slog"
	"net/http"
	"strings"

	"github.com/gin-gonic/gin"

	"seglift/base/problem"
	"seglift/handlers/access"
	"seglift/handlers/api"
	"seglift/handlers/pages"
	"seglift/handlers/pages/site"
	"seglift/internal/app"
	"seglift/internal/auth"
	"seglift/storage"
)

// Options adjust [New]. The zero value is ready to use.
type Options struct {
	// Log receives a line per request, naming its route and never its URL, which may hold
	// a customer's id or a secret link. Nil discards it.
	Log *slog.Logger
	// TrustedProxies are the addresses or CIDR ranges whose X-Forwarded-For header is believed.
	TrustedProxies []string
}

// Handler serves every route.
type Handler struct {
	http.Handler
	Routes []access.Route
}

func init() { gin.SetMode(gin.ReleaseMode) }

// New returns the service's handler.
func New(db *storage.DB, a *app.App, accounts *auth.Accounts, options Options) (*Handler, error) {
	engine := gin.New()
	engine.HandleMethodNotAllowed = true
	engine.RemoteIPHeaders = []string{"X-Forwarded-For"}
	if err := engine.SetTrustedProxies(options.TrustedProxies); err != nil {
		return nil, problem.Invalid.Errorf("%v; name a trusted proxy by its IP address or CIDR range", err)
	}
	monitor := newMonitor(cmp.Or(options.Log, slog.New(slog.DiscardHandler)))
	engine.Use(monitor.watch, protect)

	gate := access.NewGate(engine, accounts)
	programs := gate.Router(api.Fail)
	reference := api.Mount(programs, a)
	monitor.mount(programs, db)

	webApp, err := site.New(a, accounts)
	if err != nil {
		return nil, err
	}
	pages.Mount(gate.Router(webApp.Fail), webApp, reference)

	engine.NoRoute(func(c *gin.Context) {
		if !isAPI(c) {
			webApp.Fail(c, problem.NotFound.Errorf("there is no page at this address"))
			return
		}
		api.Fail(c, problem.NotFound.Errorf("there is nothing at this address; %s/openapi.json lists the routes", api.Prefix))
	})
	engine.NoMethod(api.WrongMethod)
	return &Handler{Handler: engine, Routes: gate.Routes()}, nil
}

func isAPI(c *gin.Context) bool { return strings.HasPrefix(c.Request.URL.Path, api.Prefix+"/") }

// Header values are shared between responses, so that lookups do not allocate them.
var (
	noSniff    = []string{"nosniff"}
	noStore    = []string{"no-store"}
	sameOrigin = []string{"same-origin"}
	pagePolicy = []string{"default-src 'self'; img-src 'self' data:; object-src 'none'; frame-ancestors 'none'; form-action 'self'; " +
		"base-uri 'none'"}
)

// protect sets the headers that keep users' text from running, and customers' data out of caches.
func protect(c *gin.Context) {
	header := c.Writer.Header()
	header["X-Content-Type-Options"] = noSniff
	header["Cache-Control"] = noStore
	if !isAPI(c) {
		header["Content-Security-Policy"] = pagePolicy
		header["Referrer-Policy"] = sameOrigin
	}
}
