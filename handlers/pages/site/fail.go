package site

import (
	"cmp"
	"net/http"
	"net/url"

	"github.com/gin-gonic/gin"

	"seglift/base/problem"
	"seglift/handlers/access"
	"seglift/web"
)

type errorView struct {
	Frame
	Icon, Message string
}

type errorHeading struct{ title, icon string }

var errorHeadings = map[problem.Kind]errorHeading{
	problem.Invalid:     {"That did not work", "triangle-alert"},
	problem.NotFound:    {"Nothing is here", "compass"},
	problem.Conflict:    {"That is not possible now", "triangle-alert"},
	problem.TooLarge:    {"That is too large", "triangle-alert"},
	problem.Forbidden:   {"You may not do that", "lock"},
	problem.Throttled:   {"Too many attempts", "clock"},
	problem.Unavailable: {"Try again shortly", "clock"},
}

// Fail answers with the page that explains err, or sends someone unknown to sign in.
func (s *Site) Fail(c *gin.Context, err error) {
	kind := problem.KindOf(err)
	if kind == problem.Unauthenticated {
		_ = Redirect(c, signInPath(c), "")
		return
	}
	status, message := access.Explain(c.Request.Context(), err)
	if fromHTMX(c) { // the page stays as it is, with whatever was typed, and shows the message in a corner
		c.String(status, "%s", web.Sentence(message))
		return
	}
	heading := cmp.Or(errorHeadings[kind], errorHeading{"Something went wrong", "circle-x"})
	view := errorView{Frame: NewFrame(c, Section{}, heading.title), Icon: heading.icon, Message: message}
	if s.Render(c, status, "error", view) != nil {
		c.String(status, "%s", message)
	}
}

// signInPath leads back to the page that was asked for or, from a form or a script, to the page that it was on.
func signInPath(c *gin.Context) string {
	back := c.Request.URL.RequestURI()
	if c.Request.Method != http.MethodGet || fromHTMX(c) {
		back = OnThisSite(c.Request.Referer())
	}
	if back == "/" {
		return "/sign-in"
	}
	return "/sign-in?next=" + url.QueryEscape(back)
}
