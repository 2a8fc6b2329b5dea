package account

import (
	"net/http"

	"github.com/gin-gonic/gin"

	"seglift/handlers/access"
	"seglift/handlers/pages/site"
	"seglift/internal/auth"
	"seglift/web"
)

type welcomeView struct {
	site.Frame
	auth.Welcome
}

var welcomeTitles = map[auth.Purpose]string{
	auth.SetUp:      "Create the first admin",
	auth.Invitation: "Join seglift",
	auth.Reset:      "Choose a new password",
}

func (p Pages) WelcomeForm(c *gin.Context) error {
	welcome, err := p.Accounts.Inspect(c.Request.Context(), linkToken(c))
	if err != nil {
		return err
	}
	if welcome.Purpose == auth.Guest { // there is nothing to ask
		return p.Welcome(c)
	}
	return p.showWelcome(c, http.StatusOK, welcome, web.Form{})
}

func (p Pages) showWelcome(c *gin.Context, status int, welcome auth.Welcome, form web.Form) error {
	return p.Render(c, status, "welcome", welcomeView{site.NewFrame(c, site.Section{}, welcomeTitles[welcome.Purpose]).With(form), welcome})
}

func (p Pages) Welcome(c *gin.Context) error {
	form := site.Posted(c)
	welcome, err := p.Accounts.Inspect(c.Request.Context(), linkToken(c))
	if err != nil {
		return err
	}
	session, err := p.Accounts.Accept(c.Request.Context(), linkToken(c), form.Get("email"), form.Values.Get("password"))
	if err != nil {
		return p.showWelcome(c, site.Refuse(c, &form, err), welcome, form)
	}
	access.KeepSession(c, session)
	return site.Redirect(c, "/", "")
}

func linkToken(c *gin.Context) auth.LinkToken { return auth.LinkToken(c.Param("token")) }
