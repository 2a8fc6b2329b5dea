package account

import (
	"net/http"
	"net/url"

	"github.com/gin-gonic/gin"

	"seglift/handlers/access"
	"seglift/handlers/pages/site"
	"seglift/internal/auth"
	"seglift/storage"
	"seglift/web"
)

type peopleView struct {
	settingsFrame
	People      []storage.User
	Invitations []storage.Link
	Issued      *web.Snippet // a link that was just made, and cannot be shown again
}

func (peopleView) Roles() []web.Option {
	return []web.Option{
		{Value: string(auth.Analyst), Label: "Analyst", Hint: "Sees and downloads everything, and changes nothing."},
		{Value: string(auth.Marketer), Label: "Marketer", Hint: "Uploads customers, and runs and closes tests."},
		{Value: string(auth.Admin), Label: "Admin", Hint: "Also manages people, keys and erasure."},
	}
}

func blankInvitation() web.Form {
	return web.Form{Values: url.Values{"role": {string(auth.Marketer)}}}
}

func (p Pages) People(c *gin.Context) error {
	return p.showPeople(c, http.StatusOK, blankInvitation(), nil)
}

func (p Pages) showPeople(c *gin.Context, status int, form web.Form, issued *web.Snippet) (err error) {
	view := peopleView{settingsFrame: newSettingsFrame(c, peopleTab, form), Issued: issued}
	if view.People, err = p.Accounts.People(c.Request.Context()); err != nil {
		return err
	}
	if view.Invitations, err = p.Accounts.Invitations(c.Request.Context()); err != nil {
		return err
	}
	return p.Render(c, status, "settings-people", view)
}

func (p Pages) showLink(c *gin.Context, label string, token auth.LinkToken) error {
	return p.showPeople(c, http.StatusOK, blankInvitation(), &web.Snippet{Label: label, Text: access.Origin(c.Request) + token.Path()})
}

func (p Pages) Invite(c *gin.Context) error {
	form := site.Posted(c)
	token, err := p.Accounts.Invite(c.Request.Context(), form.Get("email"), auth.Role(form.Get("role")))
	if err != nil {
		return p.showPeople(c, site.Refuse(c, &form, err), form, nil)
	}
	return p.showLink(c, "Invitation for "+form.Get("email")+", good for a week", token)
}

func (p Pages) ResetPassword(c *gin.Context) error {
	token, err := p.Accounts.ResetLink(c.Request.Context(), c.PostForm("email"))
	if err != nil {
		return err
	}
	return p.showLink(c, "Password reset for "+c.PostForm("email")+", good for a day", token)
}

func (p Pages) SetRole(c *gin.Context) error {
	if err := p.Accounts.SetRole(c.Request.Context(), c.Param("id"), auth.Role(c.PostForm("role"))); err != nil {
		return err
	}
	if c.Param("id") == access.Caller(c.Request.Context()).UserID {
		return site.Redirect(c, accountTab.Path, "Your role is saved.")
	}
	return site.Redirect(c, peopleTab.Path, "The role is saved.")
}

func (p Pages) RemovePerson(c *gin.Context) error {
	if err := p.Accounts.RemovePerson(c.Request.Context(), c.Param("id")); err != nil {
		return err
	}
	return site.Redirect(c, peopleTab.Path, "The account is removed. Any API keys that it created still work.")
}

func (p Pages) WithdrawInvitation(c *gin.Context) error {
	if err := p.Accounts.WithdrawInvitation(c.Request.Context(), c.Param("id")); err != nil {
		return err
	}
	return site.Redirect(c, peopleTab.Path, "The invitation is withdrawn.")
}
