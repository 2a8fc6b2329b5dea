package api

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"seglift/base/problem"
	"seglift/cluster/segmentation"
	"seglift/design"
	"seglift/internal/app"
	"seglift/internal/auth"
	"seglift/internal/segments"
)

type segmentationPath struct {
	ID string `path:"id" doc:"The segmentation's id."`
}

type segmentationFilter struct {
	DatasetID string `query:"dataset_id" doc:"Only this dataset's."`
}

type segmentationList struct {
	Segmentations []segments.Segmentation `json:"segmentations"`
}

type renameRequest struct {
	Names map[string]string `json:"names" doc:"New names, by the present ones."`
}

type mergeRequest struct {
	Segments []string `json:"segments"`
	Into     string   `json:"into,omitempty" doc:"The merged segment's name."`
}

type cutRequest struct {
	K      int     `json:"k,omitempty"`
	Height float64 `json:"height,omitempty" doc:"In place of k."`
}

type freezeRequest struct {
	AsOf time.Time `json:"as_of,omitzero" required:"false" doc:"By default, the segmentation's own."`
}

type comparisonQuery struct {
	ID   string `path:"id"`
	With string `query:"with" required:"true" doc:"The other segmentation's id."`
}

type baselineQuery struct {
	ID     string `path:"id"`
	Window string `query:"window" required:"true" doc:"As in a plan, such as 14d."`
}

type baselineList struct {
	Baselines map[string]float64 `json:"baselines" doc:"By segment. One is absent where the order log cannot tell."`
}

type segmentationReply = reply[*segments.Segmentation]

func segmentationOperation(id, method, path, summary string) huma.Operation {
	return huma.Operation{OperationID: id, Method: method, Path: "/segmentations" + path, Tags: []string{"Segments"}, Summary: summary}
}

func (s *server) segmentationRoutes() {
	start := segmentationOperation("start-segmentation", http.MethodPost, "", "Segment a dataset, or learn from a closed test who responds")
	start.Description = "The fit runs in the background. Get the segmentation until its status is ready or failed."
	handle(s, auth.Manage, start,
		func(ctx context.Context, in *struct{ Body app.SegmentationRequest }) (*segmentationReply, error) {
			return replyWith(s.app.StartSegmentation(ctx, in.Body))
		})
	handle(s, auth.Read, segmentationOperation("list-segmentations", http.MethodGet, "", "List the segmentations, newest first"),
		func(ctx context.Context, in *segmentationFilter) (*reply[segmentationList], error) {
			segmentations, err := s.app.Segments.List(ctx, in.DatasetID)
			return replyWith(segmentationList{segmentations}, err)
		})
	handle(s, auth.Read, segmentationOperation("get-segmentation", http.MethodGet, "/{id}", "Get a segmentation's progress or result"),
		func(ctx context.Context, in *segmentationPath) (*segmentationReply, error) {
			return replyWith(s.app.Segments.Get(ctx, in.ID))
		})
	handle(s, auth.Manage, segmentationOperation("cancel-segmentation", http.MethodPost, "/{id}/cancel", "Stop a fit"),
		func(ctx context.Context, in *segmentationPath) (*segmentationReply, error) {
			return replyWith(s.app.Segments.Cancel(ctx, in.ID))
		})
	handle(s, auth.Manage, segmentationOperation("delete-segmentation", http.MethodDelete, "/{id}",
		"Delete a segmentation that is not frozen"),
		func(ctx context.Context, in *segmentationPath) (*struct{}, error) {
			return nil, s.app.Segments.Delete(ctx, in.ID)
		})
	handle(s, auth.Manage, segmentationOperation("freeze-segmentation", http.MethodPost, "/{id}/freeze",
		"Freeze the segments for good, so that they can be tested"),
		func(ctx context.Context, in *toID[*freezeRequest]) (*segmentationReply, error) {
			return replyWith(s.app.Segments.Freeze(ctx, in.ID, cmp.Or(in.Body, &freezeRequest{}).AsOf))
		})
	confirm := segmentationOperation("confirm-segments", http.MethodPost, "/{id}/confirm", "Draft the test that would prove learnt segments")
	confirm.Description = "It freezes the segments, so rename them first. The draft has their actions and baselines, and cautious lifts."
	handle(s, auth.Manage, confirm, func(ctx context.Context, in *segmentationPath) (*experimentReply, error) {
		return replyWith(s.app.ConfirmSegments(ctx, in.ID))
	})
	s.segmentRoutes()
	s.segmentDownloads()
}

func (s *server) segmentRoutes() {
	handle(s, auth.Manage, segmentationOperation("rename-segmentation", http.MethodPut, "/{id}/name", "Rename the segmentation itself"),
		func(ctx context.Context, in *toID[newName]) (*segmentationReply, error) {
			return replyWith(s.app.Segments.Retitle(ctx, in.ID, in.Body.Name))
		})
	handle(s, auth.Manage, segmentationOperation("rename-segments", http.MethodPost, "/{id}/rename", "Rename segments"),
		func(ctx context.Context, in *toID[renameRequest]) (*segmentationReply, error) {
			return replyWith(s.app.Segments.Rename(ctx, in.ID, in.Body.Names))
		})
	handle(s, auth.Manage, segmentationOperation("merge-segments", http.MethodPost, "/{id}/merge",
		"Start a new segmentation with some segments merged"),
		func(ctx context.Context, in *toID[mergeRequest]) (*segmentationReply, error) {
			return replyWith(s.app.Segments.Merge(ctx, in.ID, in.Body.Segments, in.Body.Into))
		})
	handle(s, auth.Manage, segmentationOperation("cut-tree", http.MethodPost, "/{id}/cut",
		"Start a new segmentation by cutting the tree elsewhere"),
		func(ctx context.Context, in *toID[cutRequest]) (*segmentationReply, error) {
			return replyWith(s.app.Segments.CutTree(ctx, in.ID, in.Body.K, in.Body.Height))
		})
	handle(s, auth.Read, segmentationOperation("compare-segmentations", http.MethodGet, "/{id}/comparison",
		"Cross two segmentations over the customers that they share"),
		func(ctx context.Context, in *comparisonQuery) (*reply[*segmentation.Comparison], error) {
			return replyWith(s.app.Segments.Compare(ctx, in.ID, in.With))
		})
	handle(s, auth.Read, segmentationOperation("suggest-baselines", http.MethodGet, "/{id}/baselines",
		"Suggest each segment's baseline from the order log"),
		func(ctx context.Context, in *baselineQuery) (*reply[baselineList], error) {
			window, err := design.ParseSpan(in.Window)
			if err != nil {
				return nil, problem.Fieldf("window", "%v", err)
			}
			figures, err := s.app.Segments.LastWindow(ctx, in.ID, &design.Plan{Window: window})
			if err != nil {
				return nil, err
			}
			return replyWith(baselineList{figures.Baselines}, nil)
		})
}
