package api

import (
	"cmp"
	"context"
	"net/http"
	"reflect"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"seglift/base/problem"
	"seglift/internal/auth"
	"seglift/internal/delivery"
	"seglift/internal/experiments"
	"seglift/internal/sendlist"
	"seglift/internal/tracking"
	"seglift/randomize"
)

// customerID is an id in a JSON body, where a number is as good as a string.
type customerID struct{ tracking.Text }

func (customerID) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{OneOf: []*huma.Schema{{Type: huma.TypeString}, {Type: huma.TypeNumber}}}
}

type customerList struct {
	CustomerIDs []customerID `json:"customer_ids"`
}

func (l customerList) ids() []string {
	ids := make([]string, len(l.CustomerIDs))
	for i, id := range l.CustomerIDs {
		ids[i] = string(id.Text)
	}
	return ids
}

type assignmentList struct {
	Assignments []delivery.Assignment `json:"assignments" doc:"In the order asked."`
}

// What the routes of tests, roll-outs and slots have in common.
const (
	lookUpDescription = "Every customer gets 200, an unknown one too. Send only when send is true."
	exportDescription = "Streams CSV. With If-None-Match, answers 304 until something in it changes."
)

var (
	customerField    = field{name: "customer_id", required: true}
	formatField      = field{name: "format", doc: "mailchimp, klaviyo, customerio, or by default plain."}
	emailColumnField = field{name: "email_column", doc: "The column with the role of address. " +
		"Naming it gives Customer.io addresses in place of ids."}
)

// runRoutes serves the assignments of tests, or those of their roll-outs.
type runRoutes struct {
	*server
	rollout bool
}

// of returns the id of the run that a test's routes speak of.
func (r runRoutes) of(id string) string {
	if r.rollout {
		return experiments.RolloutID(id)
	}
	return id
}

func (r runRoutes) operation(id, method, path, summary string) huma.Operation {
	if r.rollout {
		return experimentOperation(rolloutTag, id+"-in-rollout", method, "/{id}/rollout"+path, summary)
	}
	return experimentOperation("Assignments", id, method, "/{id}"+path, summary)
}

func (r runRoutes) mount() {
	one := r.operation("look-up-customer", http.MethodGet, "/assignment", "Look up what one customer is to be sent")
	one.Description = lookUpDescription
	one.Parameters = queryParameters(customerField)
	one.Responses = r.jsonResponse(reflect.TypeFor[delivery.Assignment]())
	r.handleRaw(auth.LookUp, one, r.lookUp)

	handle(r.server, auth.LookUp, r.operation("look-up-customers", http.MethodPost, "/assignments/lookup", "Look up to 10,000 customers"),
		func(ctx context.Context, in *toID[customerList]) (*reply[assignmentList], error) {
			answers, err := r.app.Delivery.LookUpMany(ctx, r.of(in.ID), in.Body.ids())
			return replyWith(assignmentList{answers}, err)
		})

	all := r.operation("export-assignments", http.MethodGet, "/assignments.csv", "Download every assignment")
	all.Description = exportDescription
	all.Responses = fileResponse(csvMediaType)
	r.handleRaw(auth.LookUp, all, r.export)

	lists := r.operation("export-send-lists", http.MethodGet, "/send-lists.zip", "Download a send list for each campaign")
	lists.Parameters = queryParameters(formatField, emailColumnField,
		field{name: "wave", doc: "From 1. By default, the latest that has been released."})
	lists.Responses = fileResponse(zipMediaType)
	r.handleRaw(auth.LookUp, lists, r.sendLists)

	r.recipientsRoute()
}

func (r runRoutes) lookUp(c *gin.Context) error {
	return writeLookUp(c, func(id string) (delivery.Assignment, randomize.Reason, error) {
		answer, err := r.app.Delivery.LookUp(c.Request.Context(), r.of(c.Param("id")), id)
		return answer, answer.Reason, err
	})
}

func (r runRoutes) export(c *gin.Context) error {
	export, err := r.app.Delivery.ExportAssignments(c.Request.Context(), r.of(c.Param("id")))
	if err != nil {
		return err
	}
	return writeExport(c, export)
}

func (r runRoutes) sendLists(c *gin.Context) error {
	return writeSendLists(c, func(options delivery.SendListOptions) (*delivery.SendLists, error) {
		return r.app.Delivery.SendLists(c.Request.Context(), r.of(c.Param("id")), options)
	})
}

func writeLookUp[Answer any](c *gin.Context, lookUp func(id string) (Answer, randomize.Reason, error)) error {
	id, given := c.GetQuery("customer_id")
	if !given {
		return problem.Fieldf("customer_id", "is required: add ?customer_id= and the id, percent-encoded")
	}
	answer, reason, err := lookUp(id)
	if err != nil {
		return err
	}
	// A plus sign that was not percent-encoded, as in ann+shop@example.com or +15551234567, arrives as a space.
	// A flow knows everyone, so an address is always asked about with its plus.
	isBrokenAddress := strings.Contains(strings.TrimSpace(id), " ") && strings.Contains(id, "@")
	if isBrokenAddress || reason == randomize.Unknown && strings.Contains(id, " ") {
		if literal, reason, err := lookUp(strings.ReplaceAll(id, " ", "+")); err == nil && reason != randomize.Unknown {
			answer = literal
		}
	}
	c.JSON(http.StatusOK, &answer)
	return nil
}

func writeExport(c *gin.Context, export *delivery.Export) error {
	tag := strconv.Quote(export.Version)
	c.Header("ETag", tag)
	if strings.Contains(c.GetHeader("If-None-Match"), tag) {
		c.Status(http.StatusNotModified)
		return nil
	}
	attach(c, csvMediaType, sendlist.FileStem(export.Name)+"-assignments.csv")
	return export.Write(c.Writer)
}

func writeSendLists(c *gin.Context, prepare func(delivery.SendListOptions) (*delivery.SendLists, error)) (err error) {
	options := delivery.SendListOptions{Format: sendlist.Format(c.Query("format")), EmailColumn: c.Query("email_column")}
	options.Format = cmp.Or(options.Format, sendlist.Plain)
	if options.Wave, err = numberQuery(c, "wave"); err != nil {
		return err
	}
	lists, err := prepare(options)
	if err != nil {
		return err
	}
	c.Header("Seglift-Report", lists.Report.String())
	warnInHeaders(c, lists.Report.Warnings)
	attach(c, zipMediaType, sendlist.FileStem(lists.Name)+"-send-lists.zip")
	return sendlist.WriteZip(c.Writer, lists.Lists)
}
