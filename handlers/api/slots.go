package api

import (
	"context"
	"net/http"
	"reflect"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"seglift/base/problem"
	"seglift/internal/auth"
	"seglift/internal/delivery"
	"seglift/randomize"
)

type slotList struct {
	Slots []delivery.Slot `json:"slots"`
}

type slotAssignmentList struct {
	Assignments []delivery.SlotAssignment `json:"assignments" doc:"In the order asked."`
}

// SlotSend is exported because huma reads the parameters of only such embedded types.
type SlotSend struct {
	Slot string `path:"slot"`
	At   string `query:"at" doc:"The time of a coming send, such as 2026-03-02T09:00:00Z. By default, now."`
}

var atField = field{name: "at", doc: "The time of a coming send, such as 2026-03-02T09:00:00Z. By default, now."}

// sendAt wants a time in full: a date alone, or a guessed zone, could fall on the wrong side of a test's start.
func sendAt(slot, at string) (send delivery.Send, err error) {
	send.Slot = slot
	if at == "" {
		return send, nil
	}
	// The plus sign of an offset that was not percent-encoded arrives as a space.
	if send.At, err = time.Parse(time.RFC3339, strings.ReplaceAll(at, " ", "+")); err != nil {
		return send, problem.Fieldf("at", "must be a date and a time with its offset, such as 2026-03-02T09:00:00Z or 2026-03-02T10:00:00+01:00")
	}
	return send, nil
}

func withSend(handler func(*gin.Context, delivery.Send) error) func(*gin.Context) error {
	return func(c *gin.Context) error {
		send, err := sendAt(c.Param("slot"), c.Query("at"))
		if err != nil {
			return err
		}
		return handler(c, send)
	}
}

func slotOperation(id, method, path, summary string) huma.Operation {
	return huma.Operation{OperationID: id, Method: method, Path: "/slots" + path, Summary: summary, Tags: []string{programmeTag}}
}

func (s *server) slotRoutes() {
	handle(s, auth.LookUp, slotOperation("list-slots", http.MethodGet, "", "List the slots, with their tests and roll-outs"),
		func(ctx context.Context, _ *struct{}) (*reply[slotList], error) {
			slots, err := s.app.Delivery.Slots(ctx)
			return replyWith(slotList{slots}, err)
		})
	handle(s, auth.LookUp, slotOperation("get-slot", http.MethodGet, "/{slot}", "Count a slot's answers"),
		func(ctx context.Context, in *SlotSend) (*reply[*delivery.SlotDetail], error) {
			send, err := sendAt(in.Slot, in.At)
			if err != nil {
				return nil, err
			}
			return replyWith(s.app.Delivery.Slot(ctx, send))
		})

	one := slotOperation("look-up-customer-in-slot", http.MethodGet, "/{slot}/assignment", "Look up what one customer is to be sent")
	one.Description = lookUpDescription
	one.Parameters = queryParameters(customerField, atField)
	one.Responses = s.jsonResponse(reflect.TypeFor[delivery.SlotAssignment]())
	s.handleRaw(auth.LookUp, one, withSend(s.lookUpInSlot))

	many := slotOperation("look-up-customers-in-slot", http.MethodPost, "/{slot}/assignments/lookup", "Look up to 10,000 customers")
	handle(s, auth.LookUp, many, s.lookUpManyInSlot)

	all := slotOperation("export-slot-assignments", http.MethodGet, "/{slot}/assignments.csv", "Download every answer")
	all.Description = exportDescription
	all.Parameters = queryParameters(atField)
	all.Responses = fileResponse(csvMediaType)
	s.handleRaw(auth.LookUp, all, withSend(func(c *gin.Context, send delivery.Send) error {
		export, err := s.app.Delivery.ExportSlot(c.Request.Context(), send)
		if err != nil {
			return err
		}
		return writeExport(c, export)
	}))

	lists := slotOperation("export-slot-send-lists", http.MethodGet, "/{slot}/send-lists.zip", "Download a send list for each campaign")
	lists.Parameters = queryParameters(formatField, emailColumnField, atField)
	lists.Responses = fileResponse(zipMediaType)
	s.handleRaw(auth.LookUp, lists, withSend(func(c *gin.Context, send delivery.Send) error {
		return writeSendLists(c, func(options delivery.SendListOptions) (*delivery.SendLists, error) {
			return s.app.Delivery.SlotSendLists(c.Request.Context(), send, options)
		})
	}))
}

func (s *server) lookUpInSlot(c *gin.Context, send delivery.Send) error {
	return writeLookUp(c, func(id string) (delivery.SlotAssignment, randomize.Reason, error) {
		answer, err := s.app.Delivery.LookUpInSlot(c.Request.Context(), send, id)
		return answer, answer.Reason, err
	})
}

type slotLookups struct {
	SlotSend
	Body customerList
}

func (s *server) lookUpManyInSlot(ctx context.Context, in *slotLookups) (*reply[slotAssignmentList], error) {
	send, err := sendAt(in.Slot, in.At)
	if err != nil {
		return nil, err
	}
	answers, err := s.app.Delivery.LookUpManyInSlot(ctx, send, in.Body.ids())
	return replyWith(slotAssignmentList{answers}, err)
}
