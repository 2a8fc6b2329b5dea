package lists

import (
	"net/http"
	"strings"

	"github.com/gin-gonic/gin"

	"seglift/base/human"
	"seglift/handlers/pages/input"
	"seglift/handlers/pages/site"
	"seglift/internal/customers"
	"seglift/internal/events"
	"seglift/internal/warehouse"
	"seglift/web"
)

const sourcesPath = "/warehouses"

type sourcesView struct {
	site.Frame
	Sources []events.Source
	Editing string // the id of the source in the form, or empty for a new one
}

func (sourcesView) EventColumns() string { return human.List(warehouse.OptionalColumns, "and") }

func sourceBindings(source *events.Source) input.Bindings {
	return input.Bindings{
		input.Bind("name", &source.Name, input.String), input.Bind("variable", &source.Variable, input.String),
		input.Bind("customers_query", &source.CustomersQuery, input.String), input.Bind("events_query", &source.EventsQuery, input.String),
	}
}

func (p Pages) ListSources(c *gin.Context) error {
	return p.renderSources(c, http.StatusOK, sourceBindings(&events.Source{Variable: warehouse.VariablePrefix}).Form())
}

func (p Pages) EditSource(c *gin.Context, source *events.Source) error {
	return p.renderSources(c, http.StatusOK, sourceBindings(source).Form())
}

func (p Pages) renderSources(c *gin.Context, status int, form web.Form) error {
	sources, err := p.App.Events.Sources(c.Request.Context())
	if err != nil {
		return err
	}
	return p.Render(c, status, "warehouses", sourcesView{site.NewFrame(c, site.Customers, "Warehouses").With(form), sources, c.Param("id")})
}

func (p Pages) SaveSource(c *gin.Context) error {
	form := site.Posted(c)
	source := events.Source{ID: c.Param("id")}
	err := sourceBindings(&source).Read(form)
	if err == nil {
		_, err = p.App.Events.SaveSource(c.Request.Context(), source)
	}
	if err != nil {
		if strings.Contains(source.Variable, "://") { // a URL pasted by mistake is not sent back
			form.Values.Set("variable", warehouse.VariablePrefix)
		}
		return p.renderSources(c, site.Refuse(c, &form, err), form)
	}
	return site.Redirect(c, sourcesPath, "The warehouse accepted the queries, and the source is saved.")
}

func (p Pages) DeleteSource(c *gin.Context) error {
	if err := p.App.Events.DeleteSource(c.Request.Context(), c.Param("id")); err != nil {
		return err
	}
	return site.Redirect(c, sourcesPath, "The source is deleted.")
}

func (p Pages) LoadCustomers(c *gin.Context) error {
	dataset, err := p.App.Customers.Load(c.Request.Context(), customers.SourceLoad{SourceID: c.Param("id")})
	if err != nil {
		return err
	}
	return showLoaded(c, dataset)
}
