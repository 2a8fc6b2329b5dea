package pages_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// takeBackLatest deletes the newest uploaded file.
func (v *visitor) takeBackLatest() {
	v.Helper()
	files, err := v.server.Events.Files(v.Context())
	if err != nil {
		v.Fatal(err)
	}
	v.post("/events/files/"+files[0].ID+"/delete", nil).shows(ok, "taken back")
}

func TestAStopIsShownUntilItsFileIsTakenBack(t *testing.T) {
	v := newMarketer(t)
	test := v.register(3000, "waves.count", "2", "waves.every", "30")
	e := v.experiment(test)
	window := e.Plan.Schedule().WindowOf(0)
	v.moveTo(window.End.Add(time.Minute))
	var orders strings.Builder
	orders.WriteString("customer_id,timestamp,event\n")
	for i := range 600 {
		customer := fmt.Sprint("c", i)
		placed, err := v.server.Delivery.LookUp(t.Context(), e.ID, customer)
		if err != nil {
			t.Fatal(err)
		}
		if placed.Arm == "tailored" {
			orders.WriteString(customer + "," + window.Start.Add(window.End.Sub(window.Start)*time.Duration(i)/600).Format(time.RFC3339) + ",purchase\n")
		}
	}
	v.upload(test+"/events", orders.String()).shows(ok)
	const stop = "The look after wave 1 settled s1 and s2"
	for _, address := range []string{"/", test + "/run", test + "/readout", test + "/plan"} {
		v.get(address).shows(ok, stop, "correcting the events can undo that")
	}
	v.takeBackLatest()
	if strings.Contains(v.get("/").shows(ok).text, stop) {
		t.Error("the stop outlived its file")
	}
}

func TestRemovedEventsReviseOnlyOnRequest(t *testing.T) {
	v := newMarketer(t)
	test := v.register(3000)
	end := v.experiment(test).Plan.Period().End
	v.moveTo(end)
	v.upload(test+"/events", ordersOf(3000, 4, end.Add(-time.Hour), "purchase")).shows(ok)
	v.post(test+"/close", nil, "confirm_complete", "on").shows(ok, "The test is closed")
	v.takeBackLatest()
	v.get(test+"/late-events").shows(ok, "It counted 750 events", "Revise without them")
	v.post(test+"/revise", nil).shows(ok, "The revision is stored")
	if notice := v.get(test + "/late-events").shows(ok).text; notice != "" {
		t.Errorf("after the revision: %s", notice)
	}
}
