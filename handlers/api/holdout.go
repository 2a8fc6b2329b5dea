package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"seglift/internal/auth"
	"seglift/internal/holdout"
)

const programmeTag = "Programme"

type holdoutShare struct {
	Share float64 `json:"share" doc:"The fraction of all people who get nothing from any slot, from 0.01 to 0.5. With 0 there is no holdout."`
}

type holdoutHistory struct {
	Share   float64          `json:"share" doc:"The present share, or 0 if there is no holdout."`
	Periods []holdout.Period `json:"periods" doc:"Oldest first."`
}

func (s *server) holdoutRoutes() {
	op := huma.Operation{OperationID: "get-holdout", Method: http.MethodGet, Path: "/holdout", Tags: []string{programmeTag}}
	op.Summary = "Get the global holdout"
	handle(s, auth.Read, op, func(ctx context.Context, _ *struct{}) (*reply[holdoutHistory], error) { return s.holdoutHistory(ctx) })

	op.OperationID, op.Method, op.Summary = "set-holdout", http.MethodPut, "Start, resize or end the global holdout"
	op.Description = "Another share starts a new period, with other members. Tests that are already registered keep their arms."
	handle(s, auth.Manage, op, func(ctx context.Context, in *struct{ Body holdoutShare }) (*reply[holdoutHistory], error) {
		if err := s.app.Holdout.Set(ctx, in.Body.Share); err != nil {
			return nil, err
		}
		return s.holdoutHistory(ctx)
	})
}

func (s *server) holdoutHistory(ctx context.Context) (*reply[holdoutHistory], error) {
	periods, err := s.app.Holdout.Periods(ctx)
	history := holdoutHistory{Periods: periods}
	for _, period := range periods {
		if period.To == nil {
			history.Share = period.Share
		}
	}
	return replyWith(history, err)
}
