package pages

import (
	"net/http"

	"seglift/internal/customers"

	"github.com/gin-gonic/gin"
)

type datasetsView struct {
	frame
	Datasets []customers.Dataset
}

func (p *Pages) listDatasets(c *gin.Context) error {
	datasets, err := p.app.Customers.Datasets(c.Request.Context())
	if err != nil {
		return err
	}
	return p.render(c, http.StatusOK, "datasets", datasetsView{newFrame(c, customersSection, "Customers"), datasets})
}

func (p *Pages) deleteDataset(c *gin.Context) error {
	if err := p.app.Customers.Delete(c.Request.Context(), c.Param("id")); err != nil {
		return err
	}
	return redirect(c, "/customers", "The customers and their segmentations are deleted.")
}
