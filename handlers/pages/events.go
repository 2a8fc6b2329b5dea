package pages

import (
	"context"
	"net/http"

	"github.com/gin-gonic/gin"

	"seglift/handlers/access"
	"seglift/handlers/upload"
	"seglift/internal/app"
	"seglift/internal/events"
	"seglift/web"
)

type eventsView struct {
	formView
	Summary *events.Summary
	Files   []eventFileRow
	// EventNames are what a file's rows can be said to be.
	EventNames []web.Option
	Mapping    *mappingForm
	Snippets   []web.Snippet
	// Load is the upload that was just made.
	Load *app.EventLoad
}

func (p *Pages) showEvents(c *gin.Context) error {
	return p.renderEvents(c, http.StatusOK, eventsView{})
}

func (p *Pages) renderEvents(c *gin.Context, status int, view eventsView) (err error) {
	if view.Summary, err = p.app.Events.Summary(c.Request.Context()); err != nil {
		return err
	}
	if view.Files, err = p.eventFileRows(c.Request.Context()); err != nil {
		return err
	}
	if view.EventNames, err = p.eventNames(c.Request.Context()); err != nil {
		return err
	}
	if view.Mapping == nil {
		if view.Mapping, err = p.storedMapping(c.Request.Context(), view.Summary); err != nil {
			return err
		}
	}
	origin := access.Origin(c.Request)
	view.frame = newFrame(c, eventsSection, "Events")
	view.Snippets = []web.Snippet{eventSnippet(origin, "purchase"), {Label: "Endpoint for Segment’s libraries", Text: origin}}
	return p.render(c, status, "events", view)
}

func (p *Pages) uploadEvents(c *gin.Context) error {
	var view eventsView
	form, err := receive(c, func(files *upload.Form, _ web.Form) (err error) {
		view.Load, err = p.loadEvents(c.Request.Context(), files, "")
		return err
	})
	if err != nil {
		view.Form = form
		return p.renderEvents(c, refuse(c, &view.Form, err), view)
	}
	return p.renderEvents(c, http.StatusOK, view)
}

// loadEvents stores a file of events, or a list of recipients as one campaign's send log.
func (p *Pages) loadEvents(ctx context.Context, files *upload.Form, experimentID string) (*app.EventLoad, error) {
	request, err := files.Events(experimentID)
	if err != nil {
		return nil, err
	}
	if files.Value("kind") == "recipients" {
		return p.app.UploadRecipients(ctx, request, files.Value("campaign"))
	}
	return p.app.UploadEvents(ctx, request)
}

func (p *Pages) deleteEventFile(c *gin.Context) error {
	if err := p.app.TakeBackEvents(c.Request.Context(), c.Param("id")); err != nil {
		return err
	}
	return redirect(c, "/events", "The file’s events are taken back.")
}
