// Package pages is the web app's routes. The actions lie in a package for each subject, and what they share in site and input.
//
// An action reads its request, calls the app, and either shows a page or redirects. A refused form is shown again with what was typed.
package pages

import (
	"github.com/gin-gonic/gin"

	"seglift/base/problem"
	"seglift/handlers/access"
	"seglift/handlers/api"
	"seglift/handlers/pages/account"
	"seglift/handlers/pages/importing"
	"seglift/handlers/pages/lists"
	"seglift/handlers/pages/overview"
	"seglift/handlers/pages/planning"
	"seglift/handlers/pages/receiving"
	"seglift/handlers/pages/segmenting"
	"seglift/handlers/pages/site"
	"seglift/handlers/pages/tracking"
	"seglift/internal/auth"
	"seglift/web"
)

// Mount adds every page, and the static files.
func Mount(router access.Router, s *site.Site, reference api.Reference) {
	router.GET(web.StaticPrefix+"*file", auth.Public, gin.WrapF(web.ServeStatic))
	r := routes{router, s}
	r.get("/reference", auth.Read, showReference(s, reference))
	r.overview(overview.Pages{Site: s})
	r.lists(lists.Pages{Site: s})
	r.segmenting(segmenting.Pages{Site: s})
	r.planning(planning.Pages{Site: s})
	r.importing(importing.Pages{Site: s})
	r.tracking(tracking.Pages{Site: s})
	r.receiving(receiving.Pages{Site: s})
	r.account(account.Pages{Site: s})
}

// routes adds actions.
type routes struct {
	router access.Router
	site   *site.Site
}

func (r routes) get(path string, needs auth.Permission, do site.Action) {
	r.router.GET(path, needs, r.handler(do))
}

func (r routes) post(path string, needs auth.Permission, do site.Action) {
	r.router.POST(path, needs, r.handler(func(c *gin.Context) error {
		if c.Request.ParseForm() != nil {
			return problem.Invalid.Errorf("the form did not arrive whole; go back and send it again")
		}
		return do(c)
	}))
}

func (r routes) handler(do site.Action) gin.HandlerFunc {
	return func(c *gin.Context) {
		if err := do(c); err != nil {
			r.site.Fail(c, err)
		}
	}
}
