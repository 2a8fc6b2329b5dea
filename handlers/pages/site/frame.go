package site

import (
	"github.com/gin-gonic/gin"

	"seglift/handlers/access"
	"seglift/internal/auth"
	"seglift/web"
)

// A Section is one entry of the navigation.
type Section struct{ Name, Path, Icon string }

// The sections.
var (
	Home      = Section{"Home", "/", "house"}
	Customers = Section{"Customers", "/customers", "users"}
	Segments  = Section{"Segments", "/segments", "chart-pie"}
	Impact    = Section{"Impact", "/impact", "git-compare-arrows"}
	Events    = Section{"Events", "/events", "activity"}
	Reference = Section{"API", "/reference", "book-open"}
	Settings  = Section{"Settings", "/settings", "settings"}
)

// Frame is what the layout needs. Every page's view embeds one.
type Frame struct {
	Title   string
	Section Section
	Caller  auth.Caller
	Flash   string
	// Form is the page's form, or the chief of its forms.
	Form web.Form
}

// NewFrame takes the flash, so that it is shown once.
func NewFrame(c *gin.Context, in Section, title string) Frame {
	return Frame{Title: title, Section: in, Caller: access.Caller(c.Request.Context()), Flash: takeFlash(c)}
}

// With returns the frame around a form.
func (f Frame) With(form web.Form) Frame {
	f.Form = form
	return f
}

// Sections are the navigation.
func (Frame) Sections() []Section {
	return []Section{Home, Customers, Segments, Events, Impact, Reference, Settings}
}

func (f Frame) SignedIn() bool      { return f.Caller.Can(auth.Read) }
func (f Frame) CanManage() bool     { return f.Caller.Can(auth.Manage) }
func (f Frame) CanAdminister() bool { return f.Caller.Can(auth.Administer) }
