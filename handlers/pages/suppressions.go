package pages

import (
	"context"
	"net/http"
	"strings"

	"github.com/gin-gonic/gin"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/handlers/upload"
	"seglift/internal/people"
	"seglift/table"
	"seglift/web"
)

type suppressionsView struct {
	formView
	List people.SuppressionList
}

func (p *Pages) showSuppressions(c *gin.Context) error {
	return p.renderSuppressions(c, http.StatusOK, web.Form{})
}

func (p *Pages) renderSuppressions(c *gin.Context, status int, form web.Form) error {
	list, err := p.app.People.Suppressions(c.Request.Context())
	if err != nil {
		return err
	}
	return p.render(c, status, "suppressions", suppressionsView{formView{newFrame(c, customersSection, "Do not contact"), form}, list})
}

func (p *Pages) changeSuppressions(c *gin.Context) error {
	ctx := c.Request.Context()
	var list people.SuppressionList
	form, err := receive(c, func(files *upload.Form, form web.Form) (err error) {
		ids, err := p.listedIDs(ctx, files)
		if err != nil {
			return err
		}
		if form.Get("change") == "remove" {
			list, err = p.app.People.Unsuppress(ctx, ids)
		} else {
			list, err = p.app.People.Suppress(ctx, ids)
		}
		return err
	})
	if err != nil {
		return p.renderSuppressions(c, refuse(c, &form, err), form)
	}
	if form.Get("change") == "remove" {
		return redirect(c, "/suppressions", "Took "+human.Quantity(list.Changed, "customer")+" off the list.")
	}
	return redirect(c, "/suppressions", "Added "+human.Quantity(list.Changed, "customer")+" to the list.")
}

// listedIDs returns the customers who were typed and those in the file, if there is one.
func (p *Pages) listedIDs(ctx context.Context, files *upload.Form) (*table.Strings, error) {
	typed := table.StringsOf(strings.Split(files.Value("ids"), "\n")...)
	if file, absent := files.File("file"); absent == nil {
		listed, err := p.app.People.ReadIDs(ctx, file, files.Options(), files.Value("id"))
		if err != nil {
			return nil, err
		}
		return table.Concat(typed, listed), nil
	}
	if files.Value("ids") == "" {
		return nil, problem.Fieldf("ids", "type at least one customer id, or choose a file")
	}
	return typed, nil
}
