package pages_test

import (
	"fmt"
	"mime"
	"net/http"
	"testing"
	"time"

	"seglift/internal/drafts"
)

// fileName returns the name under which an API download is saved.
func (v *visitor) fileName(path string) string {
	v.Helper()
	request, _ := http.NewRequestWithContext(v.Context(), http.MethodGet, v.server.URL+"/api/v1"+path, nil)
	reply, err := v.client.Do(request)
	if err != nil {
		v.Fatal(err)
	}
	defer reply.Body.Close()
	_, parameters, _ := mime.ParseMediaType(reply.Header.Get("Content-Disposition"))
	return parameters["filename"]
}

func (v *visitor) wantFileNames(pathsAndNames ...string) {
	v.Helper()
	for i := 0; i < len(pathsAndNames); i += 2 {
		if got, want := v.fileName(pathsAndNames[i]), pathsAndNames[i+1]; got != want {
			v.Errorf("%s is saved as %q, want %q", pathsAndNames[i], got, want)
		}
	}
}

func TestASlotSaysWhatItServes(t *testing.T) {
	v := newMarketer(t)
	test := v.register(3000, "slot", "newsletter", "send_at", "2099-07-01T09:30")
	v.get("/").shows(ok, `href="/slots/newsletter"`)
	v.get("/slots/newsletter").shows(ok, "Everyone else", "3,000", "when Spring starts", "/api/v1/slots/newsletter/assignment")
	v.wantFileNames("/slots/newsletter/send-lists.zip?at=2099-07-01T15:30:00+02:00", "newsletter-2099-07-01-send-lists.zip")
	v.get("/api/v1/slots/newsletter/assignments.csv?at=2099-07-01").shows(http.StatusUnprocessableEntity, "with its offset")

	v.moveTo(*v.experiment(test).WindowStart)
	v.get("/slots").shows(ok, "Spring, running")
	v.get("/slots/newsletter").shows(ok, "1,350", "Nothing")
	v.get("/slots/newsleter").shows(http.StatusNotFound)
}

func TestTheDueWaveIsOfferedAndNamed(t *testing.T) {
	v := newMarketer(t)
	test := v.register(3000, "waves.count", "3")
	due := v.experiment(test).Plan.Schedule().WindowOf(1)
	v.moveTo(due.Start)
	v.get("/").shows(ok, "Send wave 2 of 3 now", "Get the send lists")
	v.get(test+"/run").shows(ok, `value="2" selected`)
	v.wantFileNames(test+"/send-lists.zip", "spring-wave-2-send-lists.zip", test+"/assignments.csv", "spring-assignments.csv")
	v.moveTo(due.End.Add(-time.Hour))
	v.get("/").shows(ok, "read the result after wave 1")
}

func TestASupersededReadoutSaysSo(t *testing.T) {
	v := newMarketer(t)
	test := v.register(3000)
	end := *v.experiment(test).WindowEnd
	v.moveTo(end)
	v.upload(test+"/events", ordersOf(3000, 4, end.Add(-time.Hour), "purchase")).shows(ok)
	v.wantFileNames(test+"/readout.csv", "spring-readout-interim.csv")
	v.post(test+"/close", nil, "confirm_complete", "on").shows(ok)
	v.takeBackLatest()
	v.post(test+"/revise", nil).shows(ok)
	v.wantFileNames(test+"/readout.xlsx", "spring-readout-revision-2.xlsx",
		test+"/readout.xlsx?revision=1", "spring-readout-revision-1-superseded.xlsx",
		test+"/bundle.zip?revision=1", "spring-bundle-revision-1-superseded.zip")
	v.get("/api/v1"+test+"/readout.html?revision=1").shows(ok, "revision 1, superseded by revision 2")
}

// BenchmarkHome times Home with 300 tests in ten slots.
func BenchmarkHome(b *testing.B) {
	v := newMarketer(b)
	first := v.experiment(v.register(3000))
	for i := 1; i < 300; i++ {
		plan := first.Plan.Clone()
		plan.Slot, plan.SendAt = fmt.Sprint("slot-", i%10), plan.SendAt.AddDate(0, i/10, 0)
		draft, err := v.server.Drafts.Save(b.Context(), "", drafts.Draft{SegmentationID: first.SegmentationID, Plan: plan})
		if err == nil {
			_, err = v.server.Drafts.Register(b.Context(), draft.ID)
		}
		if err != nil {
			b.Fatal(err)
		}
	}
	start := time.Now()
	v.get("/").shows(ok)
	afterAChange := time.Since(start)
	for b.Loop() {
		v.get("/")
	}
	b.ReportMetric(afterAChange.Seconds()*1000, "first-ms")
}
