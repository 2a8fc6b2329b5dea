package events

import (
	"context"
	"io"

	"seglift/internal/tracking"
	"seglift/table"
)

// AddSegmentCall stores the events of one of Segment's calls, and reports the messages that gave none.
func (s *Service) AddSegmentCall(ctx context.Context, body io.Reader, call tracking.Call) (table.Report, error) {
	received, err := tracking.ReadSegment(body, call, s.db.Now())
	if err != nil {
		return table.Report{}, err
	}
	// Each message is a whole order, never a line of one, however the client batched them.
	first := s.Log.NewLoads(len(received.Events))
	for i := range received.Events {
		received.Events[i].Load = first + int64(i)
	}
	if received.Faulty > 0 { // Segment's clients do not read the reply
		s.store.Log.WarnContext(ctx, "messages from Segment could not be read in full", "report", received.Report.String())
	}
	if err := s.identify(ctx, received.Profiles); err != nil {
		return table.Report{}, err
	}
	return received.Report, s.Append(ctx, received.Events)
}
