package account

import (
	"errors"
	"net/http"

	"github.com/gin-gonic/gin"

	"seglift/base/human"
	"seglift/handlers/pages/site"
	"seglift/internal/app"
	"seglift/internal/people"
	"seglift/web"
)

type erasureView struct {
	settingsFrame
	// Datasets are offered once the request has needed one.
	Datasets []web.Option
	Preview  *app.Erasure
	Result   *web.Status
}

func (p Pages) Erasure(c *gin.Context) error {
	return p.showErasure(c, http.StatusOK, erasureView{})
}

func (p Pages) showErasure(c *gin.Context, status int, view erasureView) error {
	view.settingsFrame = newSettingsFrame(c, erasureTab, view.Form)
	return p.Render(c, status, "settings-erasure", view)
}

func (p Pages) Erase(c *gin.Context) error {
	ctx := c.Request.Context()
	var view erasureView
	view.Form = site.Posted(c)
	named := people.Naming{Typed: []string{view.Form.Get("customer_ids")}}
	request := app.ErasureRequest{Naming: named, DatasetID: view.Form.Get("dataset_id")}
	forget, previewing := p.App.Erase, view.Form.Checked("preview")
	if previewing {
		forget = p.App.PreviewErasure
	}
	erasure, refusal := forget(ctx, request)
	if request.DatasetID != "" || errors.Is(refusal, people.ErrWhichDataset) {
		datasets, err := p.App.Customers.Datasets(ctx)
		if err != nil {
			return err
		}
		for _, dataset := range datasets {
			view.Datasets = append(view.Datasets, web.Option{Value: dataset.ID, Label: dataset.Name + ", " + human.Time(dataset.CreatedAt)})
		}
	}
	switch {
	case refusal != nil:
		status := site.Refuse(c, &view.Form, refusal)
		return p.showErasure(c, status, view)
	case previewing && erasure.Records > 0:
		view.Preview = erasure
	case len(erasure.NotFound) > 0: // more likely a typing error than good news
		view.Result = &web.Status{Tone: web.Warn, Text: erasure.String()}
	default:
		return site.Redirect(c, erasureTab.Path, erasure.String())
	}
	return p.showErasure(c, http.StatusOK, view)
}
