package pages

import (
	"github.com/gin-gonic/gin"

	"seglift/handlers/access"
	"seglift/internal/auth"
)

// A section is one entry of the navigation.
type section struct{ Name, Path, Icon string }

var (
	homeSection      = section{"Home", "/", "house"}
	customersSection = section{"Customers", "/customers", "users"}
	segmentsSection  = section{"Segments", "/segments", "chart-pie"}
	impactSection    = section{"Impact", "/impact", "git-compare-arrows"}
	eventsSection    = section{"Events", "/events", "activity"}
	referenceSection = section{"API", "/reference", "book-open"}
	settingsSection  = section{"Settings", "/settings", "settings"}
)

// frame is what the layout needs. Every page's view embeds one.
type frame struct {
	Title   string
	Section section
	Caller  auth.Caller
	Flash   string
}

func newFrame(c *gin.Context, in section, title string) frame {
	return frame{Title: title, Section: in, Caller: access.Caller(c.Request.Context()), Flash: takeFlash(c)}
}

func (frame) Sections() []section {
	return []section{homeSection, customersSection, segmentsSection, eventsSection, impactSection, referenceSection, settingsSection}
}

func (f frame) SignedIn() bool      { return f.Caller.Can(auth.Read) }
func (f frame) CanManage() bool     { return f.Caller.Can(auth.Manage) }
func (f frame) CanAdminister() bool { return f.Caller.Can(auth.Administer) }
