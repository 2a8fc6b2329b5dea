package site

import (
	"net/http"
	"net/url"

	"github.com/gin-gonic/gin"
)

// Render answers with a whole page. The view embeds a [Frame].
func (s *Site) Render(c *gin.Context, status int, name string, view any) error {
	page, err := s.templates.Render(name, view)
	return send(c, status, page, err)
}

// RenderPart answers htmx with one block of a page.
func (s *Site) RenderPart(c *gin.Context, name, part string, view any) error {
	page, err := s.templates.RenderPart(name, part, view)
	return send(c, http.StatusOK, page, err)
}

func send(c *gin.Context, status int, page []byte, err error) error {
	if err != nil {
		return err
	}
	if fromHTMX(c) {
		status = http.StatusOK // it shows no other answer, and a form with its problems is there to be shown
	}
	c.Data(status, "text/html; charset=utf-8", page)
	return nil
}

func fromHTMX(c *gin.Context) bool { return c.GetHeader("HX-Request") != "" }

const flashCookie = "seglift_flash"

// Redirect sends the browser on to path, which shows the flash, if any, once.
func Redirect(c *gin.Context, path, flash string) error {
	if flash != "" {
		setFlash(c, url.QueryEscape(flash), 60)
	}
	if fromHTMX(c) {
		// A script would follow a real redirect itself, and put the whole page inside a part of this one.
		c.Header("HX-Redirect", path)
		c.Status(http.StatusNoContent)
		return nil
	}
	c.Redirect(http.StatusSeeOther, path)
	return nil
}

func takeFlash(c *gin.Context) string {
	flash, err := c.Cookie(flashCookie)
	if err == nil {
		setFlash(c, "", -1)
	}
	return flash
}

func setFlash(c *gin.Context, value string, seconds int) {
	http.SetCookie(c.Writer, &http.Cookie{
		Name: flashCookie, Value: value, Path: "/", MaxAge: seconds, HttpOnly: true, SameSite: http.SameSiteLaxMode,
	})
}
