package pages

import (
	"net/http"

	"github.com/gin-gonic/gin"

	"seglift/handlers/access"
	"seglift/handlers/api"
	"seglift/handlers/pages/site"
	"seglift/web"
)

type referenceView struct {
	site.Frame
	api.Reference
	Example web.Snippet
}

func showReference(s *site.Site, reference api.Reference) site.Action {
	return func(c *gin.Context) error {
		request := `curl -H "Authorization: Bearer $SEGLIFT_KEY" ` + access.Origin(c.Request) + api.Prefix + "/experiments"
		example := web.Snippet{Label: "A first request", Text: request}
		return s.Render(c, http.StatusOK, "reference", referenceView{site.NewFrame(c, site.Reference, "API reference"), reference, example})
	}
}
