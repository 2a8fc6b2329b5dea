package lists

import (
	"net/http"
	"net/url"
	"time"

	"github.com/gin-gonic/gin"

	"seglift/base/human"
	"seglift/handlers/pages/site"
	"seglift/handlers/upload"
	"seglift/internal/customers"
	"seglift/web"
)

type uploadView struct {
	site.Frame
	Replaces *customers.DatasetDetail // nil for a new list
}

func (p Pages) NewDataset(c *gin.Context) error {
	return p.renderUpload(c, http.StatusOK, web.Form{Values: url.Values{"replaces": {c.Query("replaces")}}})
}

func (p Pages) renderUpload(c *gin.Context, status int, form web.Form) (err error) {
	view, kind := uploadView{Frame: site.NewFrame(c, site.Customers, "Upload customers").With(form)}, customers.CustomerTable
	if id := form.Get("replaces"); id != "" {
		if view.Replaces, err = p.App.Customers.Current(c.Request.Context(), id); err != nil {
			return err
		}
		if view.Replaces.Orders > 0 {
			kind = customers.OrderLog
		}
	}
	if form.Values != nil && !form.Values.Has("kind") {
		form.Values.Set("kind", string(kind))
	}
	return p.Render(c, status, "dataset-upload", view)
}

func (p Pages) UploadDataset(c *gin.Context) error {
	var dataset *customers.DatasetDetail
	form, err := site.Receive(c, func(files *upload.Form, _ web.Form) error {
		request, err := files.Dataset()
		if err == nil {
			request.AsOf = endOfDay(request.AsOf, files.Value("time_zone"), p.App.Now())
			dataset, err = p.App.Customers.Upload(c.Request.Context(), request)
		}
		return err
	})
	if err != nil {
		return p.renderUpload(c, site.Refuse(c, &form, err), form)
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
	flash := "Loaded " + human.Quantity(dataset.Customers, "customer") + ". Check the columns, then find segments."
	if dataset.Version > 1 {
		flash = versionLoaded(dataset)
	}
	return site.Redirect(c, "/customers/"+dataset.ID, flash)
}
