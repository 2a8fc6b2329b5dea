package pages

import (
	"net/http"

	"seglift/internal/customers"

	"github.com/gin-gonic/gin"
)

type datasetsView struct {
	frame
	Datasets  []customers.Dataset
	Paging    paging
	Schedules map[string]*customers.Schedule // by list
}

func (p *Pages) listDatasets(c *gin.Context) error {
	datasets, err := p.app.Customers.Datasets(c.Request.Context())
	if err != nil {
		return err
	}
	schedules, err := p.app.Customers.Schedules(c.Request.Context())
	if err != nil {
		return err
	}
	shown, paging := pageOf(c, datasets, func(d customers.Dataset) string { return d.Name })
	return p.render(c, http.StatusOK, "datasets", datasetsView{newFrame(c, customersSection, "Customers"), shown, paging, schedules})
}

func (p *Pages) deleteDataset(c *gin.Context) error {
	if err := p.app.Customers.Delete(c.Request.Context(), c.Param("id")); err != nil {
		return err
	}
	return redirect(c, "/customers", "The customers and their segmentations are deleted.")
}

func (p *Pages) renameDataset(c *gin.Context) error {
	dataset, err := p.app.Customers.Rename(c.Request.Context(), c.Param("id"), c.PostForm("name"))
	if err != nil {
		return err
	}
	return redirect(c, "/customers/"+dataset.ID, "The new name is saved.")
}
