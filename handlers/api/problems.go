package api

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"seglift/base/problem"
	"seglift/handlers/access"
)

const problemMediaType = "application/problem+json"

// Refusal is an error as RFC 9457 words it, with what a program needs to answer it.
type Refusal struct {
	huma.ErrorModel
	Code     problem.Code      `json:"code,omitempty" doc:"Set on refusals that a program may want to tell apart."`
	Settings []problem.Setting `json:"settings,omitempty" doc:"The fields of the request that the remedy speaks of."`
}

// problemDocument words an error, with an entry for each field at fault.
func problemDocument(ctx context.Context, err error) *Refusal {
	status, message := access.Explain(ctx, err)
	document := &Refusal{ErrorModel: huma.ErrorModel{Status: status, Title: http.StatusText(status), Detail: message}}
	for _, mention := range problem.MentionsOf(err) {
		document.Settings = append(document.Settings, mention.Setting)
	}
	for _, refusal := range problem.All(err) {
		document.Code = cmp.Or(document.Code, refusal.Code)
		if refusal.Field != "" {
			document.Add(&huma.ErrorDetail{Location: refusal.Field, Message: refusal.Message})
		}
	}
	return document
}

// rewordValidation gives huma's own refusals the shape of ours: the detail names each cause, and no input is repeated.
func rewordValidation(_ huma.Context, _ string, reply any) (any, error) {
	document, ok := reply.(*huma.ErrorModel)
	if !ok || document.Detail != "validation failed" {
		return reply, nil
	}
	causes := make([]string, len(document.Errors))
	for i, fault := range document.Errors {
		fault.Location, fault.Value = strings.TrimPrefix(strings.TrimPrefix(fault.Location, "body."), "query."), nil
		causes[i] = fault.Location + ": " + fault.Message
	}
	document.Detail = strings.Join(causes, "\n")
	if document.Status == http.StatusUnsupportedMediaType {
		document.Detail = "send the body with Content-Type: application/json, as curl --json does"
	}
	return document, nil
}

// formFields is the key under which a request keeps the names that its form's fields may have.
const formFields = "form fields"

// Fail answers with a problem document.
func Fail(c *gin.Context, err error) {
	document := problemDocument(c.Request.Context(), err)
	fields := c.GetStringSlice(formFields)
	for i, setting := range document.Settings {
		field := setting.Among(func(name string) bool { return slices.Contains(fields, name) })
		document.Settings[i] = cmp.Or(problem.Setting(field), setting)
	}
	if c.Writer.Written() {
		// A download broke off. Dropping the connection keeps its first part from passing for the whole.
		panic(http.ErrAbortHandler)
	}
	header := c.Writer.Header()
	for _, name := range []string{"Content-Disposition", "Content-Length", "ETag"} {
		header.Del(name)
	}
	if document.Status == http.StatusUnauthorized {
		header.Set("WWW-Authenticate", `Bearer realm="seglift"`)
	}
	header.Set("Content-Type", problemMediaType)
	c.PureJSON(document.Status, document)
}

// WrongMethod answers a request whose path exists only for the methods in the Allow header.
func WrongMethod(c *gin.Context) {
	const status = http.StatusMethodNotAllowed
	c.Header("Content-Type", problemMediaType)
	c.PureJSON(status, huma.NewError(status, "this address takes only "+c.Writer.Header().Get("Allow")))
}
