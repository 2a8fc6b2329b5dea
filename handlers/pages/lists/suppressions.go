package lists

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/gin-gonic/gin"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/handlers/pages/site"
	"seglift/handlers/upload"
	"seglift/internal/people"
	"seglift/web"
)

type suppressionsView struct {
	site.Frame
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

func (p Pages) ShowSuppressions(c *gin.Context) error {
	return p.renderSuppressions(c, http.StatusOK, web.Form{})
}

func (p Pages) renderSuppressions(c *gin.Context, status int, form web.Form) error {
	search := web.Form{Values: c.Request.URL.Query()}
	overview, err := p.App.People.Overview(c.Request.Context(), strings.TrimSpace(search.Get("customer")))
	if err != nil {
		return err
	}
	lists, err := p.App.People.Lists(c.Request.Context())
	if err != nil {
		return err
	}
	return p.Render(c, status, "suppressions", suppressionsView{
		Frame: site.NewFrame(c, site.Customers, "Do not contact").With(form), Count: overview.Count, Search: search,
		Entries: suppressionRows(overview.Entries), NoCustomers: suppressionRows(overview.Strangers), Lists: lists,
	})
}

func (p Pages) ChangeSuppressions(c *gin.Context) error {
	ctx := c.Request.Context()
	var change *people.Change
	form, err := site.Receive(c, func(files *upload.Form, form web.Form) error {
		named, err := p.namedPeople(ctx, files)
		switch {
		case err != nil:
		case form.Get("change") == "remove":
			change, err = p.App.People.Unsuppress(ctx, named)
		default:
			change, err = p.App.People.Suppress(ctx, named)
		}
		return err
	})
	if err != nil {
		return p.renderSuppressions(c, site.Refuse(c, &form, err), form)
	}
	return site.Redirect(c, "/suppressions", describeChange(change, form.Get("change") == "remove"))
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
func (p Pages) namedPeople(ctx context.Context, files *upload.Form) (named people.Naming, err error) {
	named.Typed = []string{files.Value("ids")}
	file, absent := files.File("file")
	switch {
	case absent == nil:
		named.File, err = p.App.People.ReadList(ctx, file, files.Options(), files.Value("id"))
	case files.Value("ids") == "":
		err = problem.Fieldf("ids", "type at least one customer id or e-mail address, or choose a file")
	}
	return named, err
}

func (p Pages) TakeBackSuppressions(c *gin.Context) error {
	if err := p.App.People.TakeBack(c.Request.Context(), c.Param("id")); err != nil {
		return err
	}
	return site.Redirect(c, "/suppressions", "The file's entries are taken back.")
}
