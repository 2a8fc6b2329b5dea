package pages

import (
	"net/http"
	"net/url"
	"time"

	"github.com/gin-gonic/gin"

	"seglift/base/human"
	"seglift/handlers/upload"
	"seglift/internal/customers"
	"seglift/web"
)

func (p *Pages) newDataset(c *gin.Context) error {
	return p.renderUpload(c, http.StatusOK, web.Form{Values: url.Values{"kind": {string(customers.CustomerTable)}}})
}

func (p *Pages) renderUpload(c *gin.Context, status int, form web.Form) error {
	return p.render(c, status, "dataset-upload", formView{newFrame(c, customersSection, "Upload customers"), form})
}

func (p *Pages) uploadDataset(c *gin.Context) error {
	var dataset *customers.DatasetDetail
	form, err := receive(c, func(files *upload.Form, _ web.Form) error {
		request, err := files.Dataset()
		if err == nil {
			request.AsOf = endOfDay(request.AsOf, files.Value("time_zone"), p.app.Now())
			dataset, err = p.app.Customers.Upload(c.Request.Context(), request)
		}
		return err
	})
	if err != nil {
		return p.renderUpload(c, refuse(c, &form, err), form)
	}
	return showLoaded(c, dataset)
}

// endOfDay turns the day that the form asks for into its last instant, so that the day's own orders count. Today ends now.
func endOfDay(start time.Time, zoneName string, now time.Time) time.Time {
	zone, err := time.LoadLocation(zoneName)
	if err != nil || start.IsZero() || start.After(now) {
		return start
	}
	end := start.In(zone).AddDate(0, 0, 1).Add(-time.Microsecond)
	if end.After(now) {
		return now
	}
	return end
}

func showLoaded(c *gin.Context, dataset *customers.DatasetDetail) error {
	return redirect(c, "/customers/"+dataset.ID, "Loaded "+human.Quantity(dataset.Customers, "customer")+". Check the columns, then find segments.")
}
