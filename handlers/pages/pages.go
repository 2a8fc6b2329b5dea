// Package pages serves the web app. Each action reads its request, calls the app, and either
// shows a page or redirects; a refused form is shown again with what was typed.
package pages

import (
	"context"

	"github.com/gin-gonic/gin"

	"seglift/base/problem"
	"seglift/handlers/access"
	"seglift/handlers/api"
	"seglift/internal/app"
	"seglift/internal/auth"
	"seglift/web"
)

// Pages is the web app.
type Pages struct {
	app       *app.App
	accounts  *auth.Accounts
	reference api.Reference
	templates *web.Templates
}

// New parses the templates.
func New(a *app.App, accounts *auth.Accounts, reference api.Reference) (*Pages, error) {
	templates, err := web.Parse(web.Pages)
	if err != nil {
		return nil, err
	}
	return &Pages{app: a, accounts: accounts, reference: reference, templates: templates}, nil
}

// Mount adds every page, and the static files.
func (p *Pages) Mount(router access.Router) {
	router.GET(web.StaticPrefix+"*file", auth.Public, gin.WrapF(web.ServeStatic))
	r := routes{router, p.Fail}
	p.accountRoutes(r)
	r.get(referenceSection.Path, auth.Read, p.apiReference)
	r.get("/", auth.Read, p.home)
	p.customerRoutes(r)
	p.segmentRoutes(r)
	p.draftRoutes(r)
	p.experimentRoutes(r)
	p.impactRoutes(r)
	p.slotRoutes(r)
	p.eventRoutes(r)
	p.warehouseRoutes(r)
}

// An action answers one request. An error that it returns becomes the error page.
type action func(*gin.Context) error

// routes adds actions.
type routes struct {
	router access.Router
	fail   func(*gin.Context, error)
}

func (r routes) get(path string, needs auth.Permission, do action) {
	r.router.GET(path, needs, r.handler(do))
}

func (r routes) post(path string, needs auth.Permission, do action) {
	r.router.POST(path, needs, r.handler(func(c *gin.Context) error {
		if c.Request.ParseForm() != nil {
			return problem.Invalid.Errorf("the form did not arrive whole; go back and send it again")
		}
		return do(c)
	}))
}

// with loads what the path's id names, for an action on it.
func with[T any](load func(context.Context, string) (T, error), do func(*gin.Context, T) error) action {
	return func(c *gin.Context) error {
		found, err := load(c.Request.Context(), c.Param("id"))
		if err != nil {
			return err
		}
		return do(c, found)
	}
}

func (r routes) handler(do action) gin.HandlerFunc {
	return func(c *gin.Context) {
		if err := do(c); err != nil {
			r.fail(c, err)
		}
	}
}
