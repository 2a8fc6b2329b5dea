package pages_test

import (
	"net/http"
	"testing"
)

func TestAMoveThatMakesATestRetrospectiveAsksFirst(t *testing.T) {
	v := newMarketer(t)
	test := v.register(300)
	v.moveTo(v.server.Now().AddDate(0, 0, 4))
	dayBack := func(days int) string { return v.server.Now().AddDate(0, 0, -days).Format("2006-01-02T15:04") }
	slip, another := dayBack(1), dayBack(2)
	v.post(test+"/amend", nil, "send_at", slip, "reason", "Late creative").shows(http.StatusConflict, "cannot be undone", "That time is right")
	v.post(test+"/amend", nil, "send_at", another, "reason", "Late", "asked_about", slip, "retrospective", "on").shows(http.StatusConflict)
	if e := v.experiment(test); e.Retrospective != "" || len(e.Amendments) > 0 {
		t.Fatalf("the send was moved unasked: %+v", e.Amendments)
	}
	v.post(test+"/amend", nil, "send_at", slip, "reason", "Late", "asked_about", slip, "retrospective", "on").shows(ok, "Retrospective")
}
