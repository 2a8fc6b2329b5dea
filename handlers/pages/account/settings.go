// Package account has the pages for signing in, and those under Settings: people, keys, erasure and the audit log.
package account

import (
	"github.com/gin-gonic/gin"

	"seglift/handlers/pages/site"
	"seglift/web"
)

// Pages has this package's actions.
type Pages struct{ *site.Site }

type settingsTab struct{ Name, Path string }

var (
	accountTab = settingsTab{"Your account", "/settings"}
	peopleTab  = settingsTab{"People", "/settings/people"}
	keysTab    = settingsTab{"API keys", "/settings/keys"}
	erasureTab = settingsTab{"Erasure", "/settings/erasure"}
	auditTab   = settingsTab{"Audit log", "/settings/audit"}
)

// settingsFrame is the frame of every page under Settings, for the "settings-heading" partial.
type settingsFrame struct {
	site.Frame
	Tab settingsTab
}

func newSettingsFrame(c *gin.Context, tab settingsTab, form web.Form) settingsFrame {
	return settingsFrame{site.NewFrame(c, site.Settings, tab.Name).With(form), tab}
}

// Tabs is empty for those who have only their own account to see.
func (f settingsFrame) Tabs() []settingsTab {
	if !f.CanAdminister() {
		return nil
	}
	return []settingsTab{accountTab, peopleTab, keysTab, erasureTab, auditTab}
}
