package pages

import (
	"net/http"
	"strings"

	"github.com/gin-gonic/gin"

	"seglift/base/human"
	"seglift/internal/customers"
	"seglift/internal/events"
	"seglift/internal/warehouse"
	"seglift/web"
)

const sourcesPath = "/warehouses"

type sourcesView struct {
	formView
	Sources []events.Source
	Editing string // the id of the source in the form, or empty for a new one
}

func (sourcesView) EventColumns() string { return human.List(warehouse.OptionalColumns, "and") }

func sourceBindings(source *events.Source) bindings {
	return bindings{
		bind("name", &source.Name, asString), bind("variable", &source.Variable, asString),
		bind("customers_query", &source.CustomersQuery, asString), bind("events_query", &source.EventsQuery, asString),
	}
}

func (p *Pages) listSources(c *gin.Context) error {
	return p.renderSources(c, http.StatusOK, sourceBindings(&events.Source{Variable: warehouse.VariablePrefix}).form())
}

func (p *Pages) editSource(c *gin.Context, source *events.Source) error {
	return p.renderSources(c, http.StatusOK, sourceBindings(source).form())
}

func (p *Pages) renderSources(c *gin.Context, status int, form web.Form) error {
	sources, err := p.app.Events.Sources(c.Request.Context())
	if err != nil {
		return err
	}
	return p.render(c, status, "warehouses", sourcesView{formView{newFrame(c, customersSection, "Warehouses"), form}, sources, c.Param("id")})
}

func (p *Pages) saveSource(c *gin.Context) error {
	form := posted(c)
	source := events.Source{ID: c.Param("id")}
	err := sourceBindings(&source).read(form)
	if err == nil {
		_, err = p.app.Events.SaveSource(c.Request.Context(), source)
	}
	if err != nil {
		if strings.Contains(source.Variable, "://") { // a URL pasted by mistake is not sent back
			form.Values.Set("variable", warehouse.VariablePrefix)
		}
		return p.renderSources(c, refuse(c, &form, err), form)
	}
	return redirect(c, sourcesPath, "The warehouse accepted the queries, and the source is saved.")
}

func (p *Pages) deleteSource(c *gin.Context) error {
	if err := p.app.Events.DeleteSource(c.Request.Context(), c.Param("id")); err != nil {
		return err
	}
	return redirect(c, sourcesPath, "The source is deleted.")
}

func (p *Pages) loadCustomers(c *gin.Context) error {
	dataset, err := p.app.Customers.Load(c.Request.Context(), customers.SourceLoad{SourceID: c.Param("id")})
	if err != nil {
		return err
	}
	return showLoaded(c, dataset)
}
