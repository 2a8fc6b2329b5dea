// Package lists has the pages about lists of customers: their columns, their versions, the warehouses that they
// come from, and who may not be contacted.
package lists

import (
	"net/http"

	"seglift/internal/customers"

	"github.com/gin-gonic/gin"

	"seglift/handlers/pages/site"
)

// Pages has this package's actions.
type Pages struct{ *site.Site }

type datasetsView struct {
	site.Frame
	Datasets  []customers.Dataset
	Paging    site.Paging
	Schedules map[string]*customers.Schedule // by list
}

func (p Pages) ListDatasets(c *gin.Context) error {
	datasets, err := p.App.Customers.Datasets(c.Request.Context())
	if err != nil {
		return err
	}
	schedules, err := p.App.Customers.Schedules(c.Request.Context())
	if err != nil {
		return err
	}
	shown, paging := site.PageOf(c, datasets, func(d customers.Dataset) string { return d.Name })
	return p.Render(c, http.StatusOK, "datasets", datasetsView{site.NewFrame(c, site.Customers, "Customers"), shown, paging, schedules})
}

func (p Pages) DeleteDataset(c *gin.Context) error {
	if err := p.App.Customers.Delete(c.Request.Context(), c.Param("id")); err != nil {
		return err
	}
	return site.Redirect(c, "/customers", "The customers and their segmentations are deleted.")
}

func (p Pages) RenameDataset(c *gin.Context) error {
	dataset, err := p.App.Customers.Rename(c.Request.Context(), c.Param("id"), c.PostForm("name"))
	if err != nil {
		return err
	}
	return site.Redirect(c, "/customers/"+dataset.ID, "The new name is saved.")
}
