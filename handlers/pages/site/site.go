// Package site is what every page shares: the frame around it, rendering, redirecting, refusing and paging.
package site

import (
	"context"

	"github.com/gin-gonic/gin"

	"seglift/internal/app"
	"seglift/internal/auth"
	"seglift/web"
)

// Site is what actions work with.
type Site struct {
	App       *app.App
	Accounts  *auth.Accounts
	templates *web.Templates
}

// New parses the templates.
func New(a *app.App, accounts *auth.Accounts) (*Site, error) {
	templates, err := web.Parse(web.Pages)
	if err != nil {
		return nil, err
	}
	return &Site{App: a, Accounts: accounts, templates: templates}, nil
}

// An Action answers one request. An error that it returns becomes the error page.
type Action func(*gin.Context) error

// With loads what the path's id names, for an action on it.
func With[T any](load func(context.Context, string) (T, error), do func(*gin.Context, T) error) Action {
	return func(c *gin.Context) error {
		found, err := load(c.Request.Context(), c.Param("id"))
		if err != nil {
			return err
		}
		return do(c, found)
	}
}
