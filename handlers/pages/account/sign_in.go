package account

import (
	"net/http"

	"github.com/gin-gonic/gin"

	"seglift/handlers/access"
	"seglift/handlers/pages/site"
	"seglift/web"
)

func (p Pages) SignInForm(c *gin.Context) error {
	return p.showSignIn(c, http.StatusOK, web.Form{})
}

func (p Pages) showSignIn(c *gin.Context, status int, form web.Form) error {
	return p.Render(c, status, "sign-in", site.NewFrame(c, site.Section{}, "Sign in").With(form))
}

func (p Pages) SignIn(c *gin.Context) error {
	form := site.Posted(c)
	session, err := p.Accounts.SignIn(c.Request.Context(), form.Get("email"), form.Values.Get("password"), c.ClientIP())
	if err != nil {
		return p.showSignIn(c, site.Refuse(c, &form, err), form)
	}
	access.KeepSession(c, session)
	return site.Redirect(c, site.OnThisSite(c.Query("next")), "")
}

func (p Pages) SignOut(c *gin.Context) error {
	if session, ok := access.SessionOf(c.Request); ok {
		if err := p.Accounts.SignOut(c.Request.Context(), session); err != nil {
			return err
		}
	}
	access.DropSession(c)
	return site.Redirect(c, "/sign-in", "You are signed out.")
}
