package api

import (
	"context"
	"encoding/json"
	"net/http"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"seglift/design"
	"seglift/internal/auth"
	"seglift/internal/drafts"
	"seglift/internal/experiments"
)

type experimentPath struct {
	ID string `path:"id" doc:"The experiment's id."`
}

type experimentList struct {
	Experiments []*experiments.Experiment `json:"experiments"`
}

type draftRequest struct {
	SegmentationID  string          `json:"segmentation_id" doc:"Frozen segments."`
	Plan            json.RawMessage `json:"plan" doc:"The plan, as in a plan file. An unknown field is refused."`
	ExcludeRollouts bool            `json:"exclude_rollouts,omitempty" doc:"Leave out both groups of every standing roll-out. By default the test draws on both."`
	Unfinished      bool            `json:"unfinished,omitempty" doc:"Save a plan that is not yet complete or valid."`
}

type amendRequest struct {
	SendAt string `json:"send_at" doc:"The new earliest send. Without an offset, it is in the plan's time zone."`
	Reason string `json:"reason"`
}

type cancelRequest struct {
	Reason string `json:"reason"`
}

type experimentReply = reply[*experiments.Experiment]

func experimentOperation(tag, id, method, path, summary string) huma.Operation {
	return huma.Operation{OperationID: id, Method: method, Path: "/experiments" + path, Tags: []string{tag}, Summary: summary}
}

func (s *server) experimentRoutes() {
	const tag = "Experiments"
	s.huma.OpenAPI().Components.Schemas.RegisterTypeAlias(reflect.TypeFor[design.Shares](), reflect.TypeFor[map[string]float64]())
	handle(s, auth.Read, experimentOperation(tag, "preview-experiment", http.MethodPost, "/preview",
		"Forecast a plan against its segments' real sizes, storing nothing"),
		func(ctx context.Context, in *struct{ Body draftRequest }) (*reply[*drafts.Preview], error) {
			draft, err := s.draftOf(ctx, in.Body)
			if err != nil {
				return nil, err
			}
			return replyWith(s.app.Drafts.Preview(ctx, draft))
		})
	handle(s, auth.Read, experimentOperation(tag, "suggest-figures", http.MethodPost, "/suggestions",
		"Suggest a plan's figures from the order log and from earlier tests, storing nothing"),
		func(ctx context.Context, in *struct{ Body draftRequest }) (*reply[*drafts.Suggestions], error) {
			in.Body.Unfinished = true
			draft, err := s.draftOf(ctx, in.Body)
			if err != nil {
				return nil, err
			}
			return replyWith(s.app.Drafts.Suggest(ctx, draft))
		})
	handle(s, auth.Manage, experimentOperation(tag, "create-experiment", http.MethodPost, "", "Save a draft"),
		func(ctx context.Context, in *struct{ Body draftRequest }) (*experimentReply, error) {
			return s.saveDraft(ctx, "", in.Body)
		})
	handle(s, auth.Read, experimentOperation(tag, "list-experiments", http.MethodGet, "", "List the experiments, newest first"),
		func(ctx context.Context, _ *struct{}) (*reply[experimentList], error) {
			experiments, err := s.app.Experiments.List(ctx)
			return replyWith(experimentList{experiments}, err)
		})
	handle(s, auth.Read, experimentOperation(tag, "get-experiment", http.MethodGet, "/{id}",
		"Get an experiment's plan, arm sizes, stage and next action"),
		func(ctx context.Context, in *experimentPath) (*experimentReply, error) {
			return replyWith(s.app.Experiments.Get(ctx, in.ID))
		})
	handle(s, auth.Manage, experimentOperation(tag, "update-experiment", http.MethodPut, "/{id}", "Replace a draft"),
		func(ctx context.Context, in *toID[draftRequest]) (*experimentReply, error) {
			if err := s.app.Drafts.RequireDraft(ctx, in.ID); err != nil { // before its faults, which correcting would not help
				return nil, err
			}
			return s.saveDraft(ctx, in.ID, in.Body)
		})
	handle(s, auth.Manage, experimentOperation(tag, "delete-experiment", http.MethodDelete, "/{id}", "Delete a draft"),
		func(ctx context.Context, in *experimentPath) (*struct{}, error) {
			return nil, s.app.Drafts.Delete(ctx, in.ID)
		})
	handle(s, auth.Manage, experimentOperation(tag, "copy-experiment", http.MethodPost, "/{id}/copy", "Start a draft from this test's plan"),
		func(ctx context.Context, in *experimentPath) (*experimentReply, error) {
			return replyWith(s.app.Drafts.Copy(ctx, in.ID))
		})
	handle(s, auth.Manage, experimentOperation(tag, "register-experiment", http.MethodPost, "/{id}/register",
		"Lock the plan and assign the customers; a repeat draws nothing new"),
		func(ctx context.Context, in *experimentPath) (*experimentReply, error) {
			return replyWith(s.app.Drafts.Register(ctx, in.ID))
		})
	handle(s, auth.Manage, experimentOperation(tag, "amend-experiment", http.MethodPost, "/{id}/amendments", "Move the send time"),
		func(ctx context.Context, in *toID[amendRequest]) (*experimentReply, error) {
			return replyWith(s.app.AmendExperiment(ctx, in.ID, in.Body.SendAt, in.Body.Reason))
		})
	handle(s, auth.Manage, experimentOperation(tag, "cancel-experiment", http.MethodPost, "/{id}/cancel",
		"Cancel a test, which stays on record"),
		func(ctx context.Context, in *toID[cancelRequest]) (*experimentReply, error) {
			return replyWith(s.app.CancelExperiment(ctx, in.ID, in.Body.Reason))
		})
	s.importRoutes(tag)
}

func (s *server) draftOf(ctx context.Context, r draftRequest) (draft drafts.Draft, err error) {
	read := design.Parse
	if r.Unfinished {
		read = design.Decode
	}
	draft = drafts.Draft{SegmentationID: r.SegmentationID, ExcludeRollouts: r.ExcludeRollouts}
	if draft.Plan, err = read(r.Plan); err != nil {
		return draft, err
	}
	return draft, s.app.Drafts.SuggestHousehold(ctx, draft)
}

func (s *server) saveDraft(ctx context.Context, id string, request draftRequest) (*experimentReply, error) {
	draft, err := s.draftOf(ctx, request)
	if err == nil && !request.Unfinished {
		err = s.app.Drafts.Check(ctx, draft)
	}
	if err != nil {
		return nil, err
	}
	return replyWith(s.app.Drafts.Save(ctx, id, draft))
}
