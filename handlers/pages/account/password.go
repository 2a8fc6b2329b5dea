package account

import (
	"net/http"

	"github.com/gin-gonic/gin"

	"seglift/handlers/access"
	"seglift/handlers/pages/site"
	"seglift/web"
)

func (p Pages) Account(c *gin.Context) error { return p.showAccount(c, http.StatusOK, web.Form{}) }

func (p Pages) showAccount(c *gin.Context, status int, form web.Form) error {
	return p.Render(c, status, "settings-account", newSettingsFrame(c, accountTab, form))
}

func (p Pages) ChangePassword(c *gin.Context) error {
	form := site.Posted(c)
	ctx := c.Request.Context()
	session, err := p.Accounts.ChangePassword(ctx, access.Caller(ctx), form.Values.Get("current"), form.Values.Get("password"), c.ClientIP())
	if err != nil {
		return p.showAccount(c, site.Refuse(c, &form, err), form)
	}
	access.KeepSession(c, session)
	return site.Redirect(c, accountTab.Path, "Your password is changed, and your other browsers are signed out.")
}
