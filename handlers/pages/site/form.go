package site

import (
	"github.com/gin-gonic/gin"

	"seglift/base/problem"
	"seglift/handlers/access"
	"seglift/handlers/upload"
	"seglift/web"
)

// Posted returns the form that the request carries, unless it has files.
func Posted(c *gin.Context) web.Form { return web.Form{Values: c.Request.PostForm} }

// Receive hands a form with files to use, and returns what was typed into it even when that fails.
func Receive(c *gin.Context, use func(*upload.Form, web.Form) error) (web.Form, error) {
	files, err := upload.Receive(c.Request)
	if err != nil {
		return web.Form{}, err
	}
	defer files.Close()
	form := web.Form{Values: files.Values()}
	return form, use(files, form)
}

// Refuse puts err on the form and returns the status with which to show the form again.
// A fault of ours goes there too, in general words, so that nothing typed is lost.
func Refuse(c *gin.Context, form *web.Form, err error) int {
	status, message := access.Explain(c.Request.Context(), err)
	if problem.KindOf(err) == problem.Internal {
		err = problem.Unavailable.Errorf("%s", message)
	}
	form.Refuse(err)
	return status
}
