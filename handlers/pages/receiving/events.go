// Package receiving has the pages by which events arrive, and are given their meaning.
package receiving

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/gin-gonic/gin"

	"seglift/handlers/access"
	"seglift/handlers/api"
	"seglift/handlers/pages/site"
	"seglift/handlers/upload"
	"seglift/internal/app"
	"seglift/internal/events"
	"seglift/web"
)

// Pages has this package's actions.
type Pages struct{ *site.Site }

type eventsView struct {
	site.Frame
	Summary *events.Summary
	Files   []eventFileRow
	// EventNames are what a file's rows can be said to be.
	EventNames []web.Option
	Mapping    *mappingForm
	Snippets   []web.Snippet
	// Load is the upload that was just made.
	Load *app.EventLoad
}

func (p Pages) ShowEvents(c *gin.Context) error {
	return p.renderEvents(c, http.StatusOK, eventsView{})
}

func (p Pages) renderEvents(c *gin.Context, status int, view eventsView) (err error) {
	if view.Summary, err = p.App.Events.Summary(c.Request.Context()); err != nil {
		return err
	}
	if view.Files, err = p.eventFileRows(c.Request.Context()); err != nil {
		return err
	}
	if view.EventNames, err = EventNames(c.Request.Context(), p.App); err != nil {
		return err
	}
	if view.Mapping == nil {
		if view.Mapping, err = p.storedMapping(c.Request.Context(), view.Summary); err != nil {
			return err
		}
	}
	origin := access.Origin(c.Request)
	view.Frame = site.NewFrame(c, site.Events, "Events").With(view.Form)
	view.Snippets = []web.Snippet{EventSnippet(origin, "purchase"), {Label: "Endpoint for Segment’s libraries", Text: origin}}
	return p.Render(c, status, "events", view)
}

func (p Pages) UploadEvents(c *gin.Context) error {
	var view eventsView
	form, err := site.Receive(c, func(files *upload.Form, _ web.Form) (err error) {
		view.Load, err = LoadEvents(c.Request.Context(), p.App, files, "")
		return err
	})
	if err != nil {
		view.Form = form
		return p.renderEvents(c, site.Refuse(c, &view.Form, err), view)
	}
	return p.renderEvents(c, http.StatusOK, view)
}

// LoadEvents stores a file of events, or a list of recipients as one campaign's send log.
func LoadEvents(ctx context.Context, a *app.App, files *upload.Form, experimentID string) (*app.EventLoad, error) {
	request, err := files.Events(experimentID)
	if err != nil {
		return nil, err
	}
	if files.Value("kind") == "recipients" {
		return a.UploadRecipients(ctx, request, files.Value("campaign"))
	}
	return a.UploadEvents(ctx, request)
}

func (p Pages) DeleteEventFile(c *gin.Context) error {
	if err := p.App.TakeBackEvents(c.Request.Context(), c.Param("id")); err != nil {
		return err
	}
	return site.Redirect(c, "/events", "The file’s events are taken back.")
}

// EventSnippet shows how a shop reports an event.
func EventSnippet(origin, event string) web.Snippet {
	return web.Snippet{Label: "Send events", Text: fmt.Sprintf(
		`curl -H "Authorization: Bearer $SEGLIFT_KEY" -H 'Content-Type: application/json' \
  '%s/events' \
  -d '{"events": [{"event_id": "order-1001", "customer_id": "123", "event": %s,
       "timestamp": "2026-03-02T10:15:00Z", "value": 59.90}]}'`, origin+api.Prefix, shellSafeJSON(event))}
}

// shellSafeJSON writes a JSON string with no single quote in it, so that it stays text between a shell's.
func shellSafeJSON(text string) string {
	quoted, _ := json.Marshal(text) // a string always can be
	return strings.ReplaceAll(string(quoted), "'", `\u0027`)
}
