package api

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"reflect"

	"github.com/gin-gonic/gin"

	"seglift/base/problem"
	"seglift/internal/auth"
	"seglift/internal/tracking"
	"seglift/table"
)

type segmentReply struct {
	Success  bool              `json:"success"`
	Accepted int               `json:"accepted"`
	SetAside []table.SetAside  `json:"set_aside"`
	Warnings []problem.Warning `json:"warnings,omitempty"`
}

// segmentCallRoutes speak Segment's HTTP tracking API.
func (s *server) segmentCallRoutes() {
	keyed := *s
	keyed.router = s.router.WithKeyInBody(writeKey)
	for _, call := range tracking.Calls() {
		name, body := string(call), reflect.TypeFor[tracking.Message]()
		if call == tracking.BatchCall {
			body = reflect.TypeFor[tracking.Batch]()
		}
		op := eventOperation("segment-"+name, http.MethodPost, "/"+name, "Take Segment's "+name+" call")
		op.Description = "Point a Segment client at this host, with an events key as its write key. The key may also be the body's writeKey. " +
			"The body may also be a list of messages, as the webhook destination sends."
		op.RequestBody, op.Responses = s.jsonBody(body), s.jsonResponse(reflect.TypeFor[segmentReply]())
		handler := func(c *gin.Context) error { return s.addSegmentCall(c, call) }
		keyed.handleRaw(auth.SendEvents, op, handler)
		// Segment's own path too: its Node client drops any that comes with the host.
		keyed.router.POST("/v1/"+name, auth.SendEvents, failing(handler))
	}
}

func (s *server) addSegmentCall(c *gin.Context, call tracking.Call) error {
	body, err := decompressed(c, c.Request.Body)
	if err != nil {
		return err
	}
	report, err := s.app.Events.AddSegmentCall(c.Request.Context(), body, call)
	if err == nil {
		c.JSON(http.StatusOK, segmentReply{true, report.Used, report.SetAside, report.Warnings})
	}
	return err
}

// maxKeyedBody is how much is read from a stranger in search of a key: twice Segment's own limit for a batch.
const maxKeyedBody = 1 << 20

// writeKey returns the key in a call's body, or "", and leaves the body to be read again.
func writeKey(c *gin.Context) string {
	sent, err := io.ReadAll(io.LimitReader(c.Request.Body, maxKeyedBody))
	if err != nil {
		return ""
	}
	c.Request.Body = io.NopCloser(io.MultiReader(bytes.NewReader(sent), c.Request.Body))
	body, err := decompressed(c, bytes.NewReader(sent))
	var call struct{ WriteKey string }
	if err != nil || json.NewDecoder(io.LimitReader(body, maxKeyedBody)).Decode(&call) != nil {
		return ""
	}
	return call.WriteKey
}
