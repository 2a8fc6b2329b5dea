package api

import (
	"compress/gzip"
	"context"
	"errors"
	"io"
	"net/http"
	"reflect"
	"slices"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"seglift/analysis/event"
	"seglift/base/problem"
	"seglift/handlers/access"
	"seglift/handlers/upload"
	"seglift/internal/app"
	"seglift/internal/auth"
	"seglift/internal/events"
	"seglift/internal/tracking"
)

type eventsAccepted struct {
	Accepted int `json:"accepted" doc:"Repeats included: they are dropped when events are counted."`
}

type eventFileList struct {
	Files []events.File `json:"files"`
}

func eventOperation(id, method, path, summary string) huma.Operation {
	return huma.Operation{OperationID: id, Method: method, Path: path, Tags: []string{"Events"}, Summary: summary}
}

func (s *server) jsonBody(t reflect.Type) *huma.RequestBody {
	return &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{gin.MIMEJSON: {Schema: s.schema(t)}}}
}

func (s *server) eventRoutes() {
	add := eventOperation("add-events", http.MethodPost, "/events", "Add orders, sends and other events")
	add.Description = "Stores all or none, and answers once they are durable. It is safe to send them again."
	add.RequestBody, add.Responses = s.jsonBody(reflect.TypeFor[tracking.Request]()), s.jsonResponse(reflect.TypeFor[eventsAccepted]())
	s.handleRaw(auth.SendEvents, add, s.addEvents)

	s.segmentCallRoutes()
	s.eventFileRoutes()

	handle(s, auth.Read, eventOperation("summarize-events", http.MethodGet, "/events/summary", "Count what has arrived, by name"),
		func(ctx context.Context, _ *struct{}) (*reply[*events.Summary], error) {
			return replyWith(s.app.Events.Summary(ctx))
		})
	handle(s, auth.Read, eventOperation("get-event-mapping", http.MethodGet, "/events/mapping", "Get what the sources' own names mean"),
		func(ctx context.Context, _ *struct{}) (*reply[event.Mapping], error) {
			return replyWith(s.app.Events.Mapping(ctx))
		})
	handle(s, auth.Manage, eventOperation("save-event-mapping", http.MethodPut, "/events/mapping",
		"Replace the mapping, also for events that have arrived"),
		func(ctx context.Context, in *struct{ Body event.Mapping }) (*reply[event.Mapping], error) {
			return replyWith(in.Body, s.app.SaveEventMapping(ctx, in.Body))
		})
}

func (s *server) eventFileRoutes() {
	log := eventOperation("upload-events", http.MethodPost, "/events/files", "Upload events or an order log")
	log.Responses = s.jsonResponse(reflect.TypeFor[app.EventLoad]())
	log.RequestBody = uploadBody(slices.Concat([]field{
		{name: "file", doc: "customer_id and timestamp, and optionally event, value, event_id, order_id and campaign; " +
			"or an order log, such as Shopify's.", required: true, file: true},
		{name: "experiment_id", doc: "The test that the file is for: gives the match rate, and takes its sent events. " +
			"For its roll-out, add /rollout."},
		{name: "event", doc: "The name of rows that have none. " +
			"Without it they are purchases if they have amounts or order ids, and are refused if not."},
	}, orderColumnFields, fileOptionFields)...)
	s.handleUpload(auth.SendEvents, log, func(c *gin.Context, form *upload.Form) (any, error) {
		request, err := form.Events(form.Value("experiment_id"))
		if err != nil {
			return nil, err
		}
		load, err := s.app.UploadEvents(c.Request.Context(), request)
		return withoutOtherTests(c, load, request.ExperimentID), withoutCustomers(c, err)
	})

	handle(s, auth.Read, eventOperation("list-event-files", http.MethodGet, "/events/files", "List the uploaded files, newest first"),
		func(ctx context.Context, _ *struct{}) (*reply[eventFileList], error) {
			files, err := s.app.Events.Files(ctx)
			return replyWith(eventFileList{files}, err)
		})
	handle(s, auth.Manage, eventOperation("delete-event-file", http.MethodDelete, "/events/files/{id}", "Take back an uploaded file"),
		func(ctx context.Context, in *struct {
			ID string `path:"id" doc:"The upload's id."`
		},
		) (*struct{}, error) {
			return nil, s.app.TakeBackEvents(ctx, in.ID)
		})
}

func (r runRoutes) recipientsRoute() {
	op := r.operation("upload-recipients", http.MethodPost, "/recipients", "Upload a list of recipients as one campaign's send log")
	fields := []field{{name: "campaign", doc: "As the plan names it.", required: true}}
	if r.rollout {
		fields = append(fields, field{name: "sent_at", doc: "The date or the time of this send, in the plan's zone. " +
			"Required unless the list has a sent_at column."})
	}
	op.RequestBody, op.Responses = uploadBody(slices.Concat(listFields, fields, fileOptionFields)...),
		r.jsonResponse(reflect.TypeFor[app.EventLoad]())
	r.handleUpload(auth.SendEvents, op, func(c *gin.Context, form *upload.Form) (any, error) {
		request, err := form.Events(r.of(c.Param("id")))
		if err != nil {
			return nil, err
		}
		load, err := r.app.UploadRecipients(c.Request.Context(), request, form.Value("campaign"))
		return withoutOtherTests(c, load, request.ExperimentID), withoutCustomers(c, err)
	})
}

// withoutOtherTests keeps the tests that it did not name from a key that may only send events.
func withoutOtherTests(c *gin.Context, load *app.EventLoad, named string) *app.EventLoad {
	if load != nil && !access.Caller(c.Request.Context()).Can(auth.Read) {
		load.Tests = slices.DeleteFunc(load.Tests, func(test app.TestCount) bool { return test.ExperimentID != named })
	}
	return load
}

// withoutCustomers keeps the examples of a test's ids from a key that may only send events.
func withoutCustomers(c *gin.Context, err error) error {
	if errors.Is(err, app.ErrNoMatch) && !access.Caller(c.Request.Context()).Can(auth.LookUp) {
		return app.ErrNoMatch.Mark(problem.Invalid.Errorf("the file's ids match no customer of the test; " +
			"use the same kind of id as the customer file"))
	}
	return err
}

func (s *server) addEvents(c *gin.Context) error {
	body, err := decompressed(c, c.Request.Body)
	if err != nil {
		return err
	}
	events, err := tracking.Read(body)
	if err == nil {
		err = s.app.AddEvents(c.Request.Context(), events)
	}
	if err == nil {
		c.JSON(http.StatusOK, eventsAccepted{len(events)})
	}
	return err
}

// decompressed returns a request's body, which some of Segment's clients gzip, under the same limit as a plain one.
func decompressed(c *gin.Context, sent io.Reader) (io.Reader, error) {
	if c.GetHeader("Content-Encoding") != "gzip" {
		return sent, nil
	}
	body, err := gzip.NewReader(sent)
	if err != nil {
		return nil, problem.Invalid.Errorf("the body is not gzip, as its Content-Encoding says; compress it, or leave out that header")
	}
	return http.MaxBytesReader(c.Writer, body, access.MaxBodyBytes), nil
}
