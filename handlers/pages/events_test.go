package pages_test

import (
	"path"
	"testing"
	"time"
)

func TestThePageAsksWhatBareRowsAreAndTakesThemBack(t *testing.T) {
	v := newMarketer(t)
	test := v.register(300)
	rows := "person,timestamp\nc1," + v.experiment(test).Plan.SendAt.Add(time.Hour).Format(time.RFC3339)
	v.upload("/events", rows, "id", "person").shows(refused, "could be orders, sends, unsubscribes")
	asked := v.upload(test+"/events", rows, "id", "person").shows(refused, "could be orders, sends, unsubscribes")
	if got := asked.inputs().Get("id"); got != "person" {
		t.Errorf("the id column is %q after the question, want the one that was typed", got)
	}
	v.upload(test+"/events", rows, "id", "person", "event", "purchase").shows(ok, "1 event loaded", "1 customer converted", "Take it back")

	v.get("/events").shows(ok, "purchase: 1", "Take back")
	files, err := v.server.Events.Files(t.Context())
	if err != nil || len(files) != 1 {
		t.Fatalf("got %d files, want 1 (%v)", len(files), err)
	}
	v.post(path.Join("/events/files", files[0].ID, "delete"), nil).shows(ok, "taken back")
}
