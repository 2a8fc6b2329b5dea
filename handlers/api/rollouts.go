package api

import (
	"cmp"
	"context"
	"net/http"
	"strconv"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"seglift/analysis"
	"seglift/design"
	"seglift/internal/auth"
	"seglift/internal/results"
	"seglift/internal/rollouts"
	"seglift/randomize"
)

type placeRequest struct {
	DatasetID string `json:"dataset_id" doc:"A later upload, with the columns that the frozen model reads."`
}

type actionsRequest struct {
	Actions map[string]design.Action `json:"actions" doc:"The new action of each segment that changes."`
	Reason  string                   `json:"reason"`
}

type statusRequest struct {
	Reason       string `json:"reason"`
	SupersededBy string `json:"superseded_by,omitempty" doc:"In ending it: the test whose roll-out takes its place."`
}

type standing struct {
	Segments []rollouts.StandingSegment `json:"segments"`
}

func (s *server) rolloutRoutes() {
	handle(s, auth.Manage, experimentOperation(rolloutTag, "roll-out", http.MethodPost, "/{id}/rollout",
		"Turn the readout into standing assignments"),
		func(ctx context.Context, in *toID[*rollouts.Request]) (*experimentReply, error) {
			return replyWith(s.app.Rollouts.RollOut(ctx, in.ID, *cmp.Or(in.Body, &rollouts.Request{})))
		})
	runRoutes{server: s, rollout: true}.mount()
	s.rolloutChangeRoutes()
	handle(s, auth.Manage, experimentOperation(rolloutTag, "place-customers", http.MethodPost, "/{id}/rollout/customers",
		"Score a later dataset and place its new customers"),
		func(ctx context.Context, in *toID[placeRequest]) (*reply[*rollouts.Placed], error) {
			return replyWith(s.app.Rollouts.PlaceCustomers(ctx, in.ID, in.Body.DatasetID))
		})

	again := experimentOperation(rolloutTag, "remeasure", http.MethodGet, "/{id}/rollout/readout",
		"Measure the lift again over a later period")
	again.Parameters = queryParameters(
		field{name: "from", doc: "The period's start: a date or a time, in the plan's zone."},
		field{name: "to", doc: "Its end, which is not part of it."},
		field{name: "measurement", doc: "The number of a stored measurement, in place of a period."},
		field{name: "sends", doc: "How many times the campaigns went out in the period. Required if it is longer than the test's window."},
		field{name: "confirm_complete", doc: "true if no outcomes are missing, although the outcomes check suspects it."})
	s.handleReadout(again, func(c *gin.Context) (*analysis.Readout, error) {
		if c.Query("measurement") != "" {
			number, _ := strconv.Atoi(c.Query("measurement"))
			return s.app.Results.Measurement(c.Request.Context(), c.Param("id"), number)
		}
		confirmed, err := flagQuery(c, "confirm_complete")
		if err != nil {
			return nil, err
		}
		sends, err := numberQuery(c, "sends")
		if err != nil {
			return nil, err
		}
		return s.app.Results.Remeasure(c.Request.Context(), c.Param("id"),
			results.Remeasurement{From: c.Query("from"), To: c.Query("to"), Sends: sends, ConfirmComplete: confirmed})
	})
}

func (s *server) rolloutChangeRoutes() {
	operation := func(id, method, path, summary string) huma.Operation {
		return experimentOperation(rolloutTag, id, method, "/{id}/rollout"+path, summary)
	}
	handle(s, auth.Read, operation("get-standing", http.MethodGet, "", "Count the customers by present segment and action"),
		func(ctx context.Context, in *experimentPath) (*reply[standing], error) {
			segments, err := s.app.Rollouts.Standing(ctx, in.ID)
			return replyWith(standing{segments}, err)
		})
	handle(s, auth.Manage, operation("change-rollout", http.MethodPatch, "", "Change some segments' actions"),
		func(ctx context.Context, in *toID[actionsRequest]) (*experimentReply, error) {
			change := randomize.Change{Kind: randomize.ChangeActions, Actions: in.Body.Actions, Reason: in.Body.Reason}
			return replyWith(s.app.Rollouts.Change(ctx, in.ID, change))
		})
	for _, route := range []struct {
		kind    randomize.ChangeKind
		summary string
	}{
		{randomize.Pause, "Give everyone the control until it is resumed"},
		{randomize.Resume, "Serve the actions again"},
		{randomize.End, "Give everyone the control for good"},
	} {
		handle(s, auth.Manage, operation(string(route.kind)+"-rollout", http.MethodPost, "/"+string(route.kind), route.summary),
			func(ctx context.Context, in *toID[statusRequest]) (*experimentReply, error) {
				change := randomize.Change{Kind: route.kind, Reason: in.Body.Reason, SupersededBy: in.Body.SupersededBy}
				return replyWith(s.app.Rollouts.Change(ctx, in.ID, change))
			})
	}
	handle(s, auth.Manage, operation("store-measurement", http.MethodPost, "/measurements",
		"Measure a period that has ended, and keep the readout"),
		func(ctx context.Context, in *toID[results.Remeasurement]) (*readoutReply, error) {
			return replyWith(s.app.Results.StoreMeasurement(ctx, in.ID, in.Body))
		})
}
