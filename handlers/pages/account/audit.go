package account

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/gin-gonic/gin"

	"seglift/storage"
	"seglift/web"
)

const auditPageSize = 100

type auditView struct {
	settingsFrame
	Entries []storage.AuditEntry
	Older   int64 // where the next page begins; zero on the last
}

// Action words an action's code: "user.sign_in" is "User: sign in".
func (auditView) Action(code string) string {
	return strings.TrimSuffix(web.Sentence(strings.NewReplacer(".", ": ", "_", " ").Replace(code)), ".")
}

func (p Pages) AuditLog(c *gin.Context) error {
	before, _ := strconv.ParseInt(c.Query("before"), 10, 64) // anything else means the first page
	entries, err := p.App.AuditLog(c.Request.Context(), storage.AuditQuery{Before: before, Limit: auditPageSize + 1})
	if err != nil {
		return err
	}
	view := auditView{settingsFrame: newSettingsFrame(c, auditTab, web.Form{}), Entries: entries}
	if len(entries) > auditPageSize {
		view.Entries, view.Older = entries[:auditPageSize], entries[auditPageSize-1].ID
	}
	return p.Render(c, http.StatusOK, "settings-audit", view)
}
