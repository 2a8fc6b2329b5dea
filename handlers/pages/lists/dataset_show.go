package lists

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/gin-gonic/gin"

	"seglift/cluster/feature"
	"seglift/handlers/pages/segmenting"
	"seglift/handlers/pages/site"
	"seglift/internal/customers"
	"seglift/internal/report/segmentreport"
	"seglift/web"
)

type datasetView struct {
	site.Frame
	Dataset *customers.DatasetDetail
	Columns []columnRow
	// Unrelated names the datasets in which the same ids are other people.
	Unrelated     []string
	Segmentations []segmenting.Row
	Current       *customers.DatasetDetail // of its list
	Schedule      *customers.Schedule
}

type columnRow struct {
	customers.DatasetColumn
	RoleField, LevelsField string
	RoleTitle, Examples    string
	Choices                []web.Option
}

func (p Pages) ShowDataset(c *gin.Context, dataset *customers.DatasetDetail) error {
	values := url.Values{}
	for _, column := range columnRows(dataset) {
		values.Set(column.RoleField, string(column.Role))
		values.Set(column.LevelsField, strings.Join(column.Levels, feature.LevelSeparator))
	}
	return p.renderDataset(c, http.StatusOK, dataset, web.Form{Values: values})
}

func (p Pages) renderDataset(c *gin.Context, status int, dataset *customers.DatasetDetail, form web.Form) error {
	segmentations, err := p.App.Segments.List(c.Request.Context(), dataset.ID)
	if err != nil {
		return err
	}
	people, err := p.App.People.Directory(c.Request.Context(), dataset.ID)
	if err != nil {
		return err
	}
	current, err := p.App.Customers.Current(c.Request.Context(), dataset.ID)
	if err != nil {
		return err
	}
	schedules, err := p.App.Customers.Schedules(c.Request.Context())
	if err != nil {
		return err
	}
	return p.Render(c, status, "dataset", datasetView{
		site.NewFrame(c, site.Customers, dataset.Name).With(form), dataset, columnRows(dataset), people.Unrelated(dataset.ID),
		segmenting.Rows(segmentations), current, schedules[dataset.ListID],
	})
}

func columnRows(dataset *customers.DatasetDetail) []columnRow {
	rows := make([]columnRow, len(dataset.Columns))
	for i, column := range dataset.Columns {
		var examples []string
		for _, customer := range dataset.Preview {
			if value := customer[i+1]; value != "" && len(examples) < 3 && !slices.Contains(examples, value) {
				examples = append(examples, value)
			}
		}
		rows[i] = columnRow{
			DatasetColumn: column, RoleField: fmt.Sprintf("columns[%d].role", i), LevelsField: fmt.Sprintf("columns[%d].levels", i),
			RoleTitle: roleTitle(column.Role), Examples: strings.Join(examples, ", "),
			Choices: site.Options(column.Roles, func(role feature.Role) web.Option {
				return web.Option{Value: string(role), Label: roleTitle(role)}
			}),
		}
	}
	return rows
}

var contactRoleTitles = map[feature.Role]string{
	customers.AddressRole: "E-mail address",
	customers.ConsentRole: "Consent: yes means send",
	customers.OptOutRole:  "Opt-out: yes means do not send",
}

func roleTitle(role feature.Role) string {
	return cmp.Or(contactRoleTitles[role], segmentreport.RoleTitles[role])
}

func (p Pages) CorrectRoles(c *gin.Context, dataset *customers.DatasetDetail) error {
	form := site.Posted(c)
	choices, changed := readRoles(dataset, form)
	if changed {
		if _, err := p.App.Customers.CorrectRoles(c.Request.Context(), dataset.ID, choices); err != nil {
			return p.renderDataset(c, site.Refuse(c, &form, err), dataset, form)
		}
	}
	if form.Checked("continue") {
		return site.Redirect(c, "/customers/"+dataset.ID+"/segment", "")
	}
	return site.Redirect(c, "/customers/"+dataset.ID, "The roles are saved.")
}

// readRoles returns a choice for every column, so that a refusal's index is its input's.
func readRoles(dataset *customers.DatasetDetail, form web.Form) (choices []feature.Choice, changed bool) {
	for _, column := range columnRows(dataset) {
		choice := feature.Choice{Column: column.Name, Role: cmp.Or(feature.Role(form.Get(column.RoleField)), column.Role)}
		if levels := form.Get(column.LevelsField); choice.Role == feature.Ordered && levels != "" {
			choice.Levels = feature.SplitLevels(levels)
		}
		changed = changed || choice.Role != column.Role || choice.Levels != nil && !slices.Equal(choice.Levels, column.Levels)
		choices = append(choices, choice)
	}
	return choices, changed
}
