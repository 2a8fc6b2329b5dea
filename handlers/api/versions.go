package api

import (
	"context"
	"net/http"

	"seglift/internal/auth"
	"seglift/internal/customers"
	"seglift/internal/segments"
)

type refreshList struct {
	Versions []segments.Refresh `json:"versions"`
}

type following struct {
	Follow bool `json:"follow"`
}

func (s *server) versionRoutes() {
	handle(s, auth.Read, datasetOperation("list-versions", http.MethodGet, "/{id}/versions", "List the versions of a dataset's list, newest first"),
		func(ctx context.Context, in *datasetPath) (*reply[datasetList], error) {
			versions, err := s.app.Customers.Versions(ctx, in.ID)
			return replyWith(datasetList{versions}, err)
		})
	takeBack := datasetOperation("take-back-version", http.MethodPost, "/{id}/take-back", "Take back a list's current version")
	takeBack.Description = "Answers with the version that is current again."
	handle(s, auth.Manage, takeBack, func(ctx context.Context, in *datasetPath) (*reply[*customers.DatasetDetail], error) {
		return replyWith(s.app.Customers.TakeBack(ctx, in.ID))
	})

	history := segmentationOperation("list-refreshes", http.MethodGet, "/{id}/versions", "List a segmentation and its refreshes, oldest first")
	handle(s, auth.Read, history, func(ctx context.Context, in *segmentationPath) (*reply[refreshList], error) {
		versions, err := s.app.Segments.History(ctx, in.ID)
		return replyWith(refreshList{versions}, err)
	})
	follow := segmentationOperation("follow-list", http.MethodPut, "/{id}/following", "Say whether a frozen segmentation scores new versions")
	handle(s, auth.Manage, follow, func(ctx context.Context, in *toID[following]) (*reply[*segments.Segmentation], error) {
		return replyWith(s.app.Segments.Follow(ctx, in.ID, in.Body.Follow))
	})
}
