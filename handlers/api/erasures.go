package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"seglift/internal/app"
	"seglift/internal/auth"
	"seglift/internal/people"
)

type erasureRequest struct {
	CustomerIDs []customerID `json:"customer_ids" maxItems:"100000" doc:"Ids or e-mail addresses."`
	DatasetID   string       `json:"dataset_id,omitempty" doc:"Whose ids are meant, where unrelated datasets use the same ones."`
	DryRun      bool         `json:"dry_run,omitempty" doc:"Answer as the erasure would, and change nothing."`
}

func (s *server) erasureRoutes() {
	handle(s, auth.Administer, huma.Operation{
		OperationID: "forget-customers", Method: http.MethodPost, Path: "/erasures", Tags: []string{"Customers"},
		Summary: "Erase customers everywhere, for good",
		Description: "Closed readouts keep their counts, and the audit log names nobody. A request that could mean somebody else " +
			"is refused whole. Each request rewrites the database's bulk data, so send many customers in one.",
	}, func(ctx context.Context, in *struct{ Body erasureRequest }) (*reply[*app.Erasure], error) {
		request := app.ErasureRequest{Naming: people.Naming{Typed: customerList{in.Body.CustomerIDs}.ids()}, DatasetID: in.Body.DatasetID}
		if in.Body.DryRun {
			return replyWith(s.app.PreviewErasure(ctx, request))
		}
		return replyWith(s.app.Erase(ctx, request))
	})
}
