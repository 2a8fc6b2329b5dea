package pages

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/gin-gonic/gin"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/handlers/upload"
	"seglift/internal/people"
	"seglift/web"
)

type suppressionsView struct {
	formView
	people.Count
	Search               web.Form
	Entries, NoCustomers []suppressionRow
	Lists                []people.List
}

type suppressionRow struct {
	people.Entry
	Why, From string
}

var refusalReasons = map[string]string{
	people.Listed.String(): "Put on the list", people.Unsubscribed.String(): "Unsubscribed", people.Complained.String(): "Complained",
	people.NoConsent.String(): "Does not consent", people.NoConsentYet.String(): "Has not consented yet", people.Erased.String(): "Was erased",
}

var refusalOrigins = map[people.Origin]string{
	people.FromRequest: "This page or the API", people.FromEvents: "An event", people.FromIdentify: "An identify call",
	people.FromErasure: "An erasure", people.FromEarlierList: "The list before the upgrade",
}

func suppressionRows(entries []people.Entry) []suppressionRow {
	rows := make([]suppressionRow, len(entries))
	for i, entry := range entries {
		rows[i] = suppressionRow{entry, refusalReasons[entry.Reason], cmp.Or(entry.Source, refusalOrigins[entry.Origin])}
	}
	return rows
}

func (p *Pages) showSuppressions(c *gin.Context) error {
	return p.renderSuppressions(c, http.StatusOK, web.Form{})
}

func (p *Pages) renderSuppressions(c *gin.Context, status int, form web.Form) error {
	search := web.Form{Values: c.Request.URL.Query()}
	overview, err := p.app.People.Overview(c.Request.Context(), strings.TrimSpace(search.Get("customer")))
	if err != nil {
		return err
	}
	lists, err := p.app.People.Lists(c.Request.Context())
	if err != nil {
		return err
	}
	return p.render(c, status, "suppressions", suppressionsView{
		formView: formView{newFrame(c, customersSection, "Do not contact"), form}, Count: overview.Count, Search: search,
		Entries: suppressionRows(overview.Entries), NoCustomers: suppressionRows(overview.Strangers), Lists: lists,
	})
}

func (p *Pages) changeSuppressions(c *gin.Context) error {
	ctx := c.Request.Context()
	var change *people.Change
	form, err := receive(c, func(files *upload.Form, form web.Form) error {
		named, err := p.namedPeople(ctx, files)
		switch {
		case err != nil:
		case form.Get("change") == "remove":
			change, err = p.app.People.Unsuppress(ctx, named)
		default:
			change, err = p.app.People.Suppress(ctx, named)
		}
		return err
	})
	if err != nil {
		return p.renderSuppressions(c, refuse(c, &form, err), form)
	}
	return redirect(c, "/suppressions", describeChange(change, form.Get("change") == "remove"))
}

// describeChange names no customer, since it travels in a cookie.
func describeChange(change *people.Change, removed bool) string {
	if removed {
		return "Took " + human.Quantity(change.Changed, "customer") + " off the list."
	}
	sentences := []string{"Added " + human.Quantity(change.Changed, "customer") + " to the list."}
	if change.Strangers > 0 {
		sentences = append(sentences, "No customer matches "+human.Count(change.Strangers)+" of those you gave; see them below.")
	}
	if report := change.Report; report != nil && len(report.SetAside) > 0 {
		sentences = append(sentences, report.String()+".")
	}
	if report := change.Report; report != nil && len(report.Warnings) > 0 {
		sentences = append(sentences, report.Warnings[0].Message)
	}
	return strings.Join(sentences, " ")
}

// namedPeople returns the customers who were typed and those in the file, if there is one.
func (p *Pages) namedPeople(ctx context.Context, files *upload.Form) (named people.Naming, err error) {
	named.Typed = []string{files.Value("ids")}
	file, absent := files.File("file")
	switch {
	case absent == nil:
		named.File, err = p.app.People.ReadList(ctx, file, files.Options(), files.Value("id"))
	case files.Value("ids") == "":
		err = problem.Fieldf("ids", "type at least one customer id or e-mail address, or choose a file")
	}
	return named, err
}

func (p *Pages) takeBackSuppressions(c *gin.Context) error {
	if err := p.app.People.TakeBack(c.Request.Context(), c.Param("id")); err != nil {
		return err
	}
	return redirect(c, "/suppressions", "The file's entries are taken back.")
}
