package api

import (
	"cmp"
	"context"
	"net/http"
	"strconv"

	"github.com/gin-gonic/gin"

	"seglift/base/problem"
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

type sourceLoad struct {
	ID       string `path:"id" doc:"The source's id."`
	Replaces string `query:"replaces" doc:"Any version of a list of customers. The result becomes its next version."`
	Confirm  bool   `query:"confirm" doc:"Accepts a new version that was questioned."`
}

type movesQuery struct {
	ID   string `path:"id" doc:"The id of a frozen segmentation, or of any refresh of it."`
	From int    `query:"from" doc:"The earlier version's number. By default, the one before the later."`
	To   int    `query:"to" doc:"The later version's number. By default that of the refresh given, or else the latest."`
}

func (s *server) versionRoutes() {
	s.scheduleRoutes()
	s.refreshRoutes()
	handle(s, auth.Read, datasetOperation("list-versions", http.MethodGet, "/{id}/versions", "List a list's versions, newest first"),
		func(ctx context.Context, in *datasetPath) (*reply[datasetList], error) {
			versions, err := s.app.Customers.Versions(ctx, in.ID)
			return replyWith(datasetList{versions}, err)
		})
	takeBack := datasetOperation("take-back-version", http.MethodPost, "/{id}/take-back", "Take back a list's current version")
	takeBack.Description = "Answers with the version that is current again."
	handle(s, auth.Manage, takeBack, func(ctx context.Context, in *datasetPath) (*reply[*customers.DatasetDetail], error) {
		return replyWith(s.app.Customers.TakeBack(ctx, in.ID))
	})
	handle(s, auth.Manage, datasetOperation("delete-list", http.MethodDelete, "/{id}/versions", "Delete every version of a list"),
		func(ctx context.Context, in *datasetPath) (*struct{}, error) {
			return nil, s.app.Customers.DeleteList(ctx, in.ID)
		})
}

func (s *server) scheduleRoutes() {
	handle(s, auth.Manage, datasetOperation("set-schedule", http.MethodPut, "/{id}/schedule", "Schedule a list's versions"),
		func(ctx context.Context, in *toID[customers.Timetable]) (*reply[*customers.Schedule], error) {
			return replyWith(s.app.Customers.SetSchedule(ctx, in.ID, in.Body))
		})
	handle(s, auth.Read, datasetOperation("get-schedule", http.MethodGet, "/{id}/schedule", "Get a list's schedule, with any failure"),
		func(ctx context.Context, in *datasetPath) (*reply[*customers.Schedule], error) {
			return replyWith(s.app.Customers.Schedule(ctx, in.ID))
		})
	handle(s, auth.Manage, datasetOperation("stop-schedule", http.MethodDelete, "/{id}/schedule", "Stop a list's schedule"),
		func(ctx context.Context, in *datasetPath) (*struct{}, error) {
			return nil, s.app.Customers.StopSchedule(ctx, in.ID)
		})
}

func (s *server) refreshRoutes() {
	moves := segmentationOperation("get-moves", http.MethodGet, "/{id}/moves", "Count who moved where, and measure the drift")
	handle(s, auth.Read, moves, func(ctx context.Context, in *movesQuery) (*reply[*segments.Moves], error) {
		return replyWith(s.app.Segments.Moves(ctx, in.ID, in.From, in.To))
	})
	download := segmentationOperation("download-moves", http.MethodGet, "/{id}/moves.csv", "Download those who moved, came or went")
	download.Responses = fileResponse(csvMediaType)
	download.Parameters = queryParameters(field{name: "from", doc: "As for the counts."}, field{name: "to", doc: "As for the counts."})
	s.handleRaw(auth.Read, download, s.writeMoves)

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

func (s *server) writeMoves(c *gin.Context) (err error) {
	var versions [2]int
	for i, name := range []string{"from", "to"} {
		if versions[i], err = strconv.Atoi(cmp.Or(c.Query(name), "0")); err != nil {
			return problem.Fieldf(name, "must be the number of a version")
		}
	}
	paths, err := s.app.Segments.Paths(c.Request.Context(), c.Param("id"), versions[0], versions[1])
	if err != nil {
		return err
	}
	if err := s.attachOfSegmentation(c, csvMediaType, "moves.csv"); err != nil {
		return err
	}
	return paths.WriteCSV(c.Writer)
}
