package account

import (
	"net/http"
	"net/url"

	"github.com/gin-gonic/gin"

	"seglift/handlers/pages/site"
	"seglift/internal/auth"
	"seglift/storage"
	"seglift/web"
)

type keysView struct {
	settingsFrame
	Keys   []storage.APIKey
	Issued string // a key that was just made, and cannot be shown again
}

func (keysView) Scopes() []web.Option {
	return []web.Option{
		{Value: string(auth.AssignmentsScope), Label: "Assignments", Hint: "For a campaign tool: who gets which campaign."},
		{Value: string(auth.EventsScope), Label: "Events", Hint: "For a shop or Segment: reports orders and sends."},
		{Value: string(auth.MetricsScope), Label: "Metrics", Hint: "For Prometheus: the server's health."},
		{Value: string(auth.AdminScope), Label: "Admin", Hint: "For your own scripts: everything."},
	}
}

func blankKey() web.Form {
	return web.Form{Values: url.Values{"scope": {string(auth.AssignmentsScope)}}}
}

func (p Pages) Keys(c *gin.Context) error { return p.showKeys(c, http.StatusOK, blankKey(), "") }

func (p Pages) showKeys(c *gin.Context, status int, form web.Form, issued string) error {
	keys, err := p.Accounts.Keys(c.Request.Context())
	if err != nil {
		return err
	}
	return p.Render(c, status, "settings-keys", keysView{newSettingsFrame(c, keysTab, form), keys, issued})
}

func (p Pages) CreateKey(c *gin.Context) error {
	form := site.Posted(c)
	key, err := p.Accounts.CreateKey(c.Request.Context(), form.Get("name"), auth.Scope(form.Get("scope")))
	if err != nil {
		return p.showKeys(c, site.Refuse(c, &form, err), form, "")
	}
	return p.showKeys(c, http.StatusOK, blankKey(), key)
}

func (p Pages) RevokeKey(c *gin.Context) error {
	if err := p.Accounts.RevokeKey(c.Request.Context(), c.Param("id")); err != nil {
		return err
	}
	return site.Redirect(c, keysTab.Path, "The key is revoked.")
}
