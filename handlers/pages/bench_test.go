package pages_test

import (
	"testing"
	"time"
)

// BenchmarkPages times each page over loopback with a million customers and 100,000 orders behind it.
// first-ms is the first request, which may fill a cache. The parts load after their page has been shown.
func BenchmarkPages(b *testing.B) {
	const customers = 1_000_000
	v := newMarketer(b)
	measure := func(name string, request func(v *visitor) page) {
		b.Run(name, func(b *testing.B) {
			v := &visitor{b, v.server, v.client}
			start := time.Now()
			request(v).shows(ok)
			first := time.Since(start)
			for b.Loop() {
				request(v)
			}
			b.ReportMetric(first.Seconds()*1000, "first-ms")
		})
	}
	get := func(name, address string) { measure(name, func(v *visitor) page { return v.get(address) }) }

	form, test := v.newDraft(customers)
	segmentation, err := v.server.Segments.Get(b.Context(), v.experiment(test).SegmentationID)
	if err != nil {
		b.Fatal(err)
	}
	get("customers", "/customers")
	get("dataset", "/customers/"+segmentation.DatasetID)
	get("segment-options", "/customers/"+segmentation.DatasetID+"/segment")
	get("segmentations", "/segments")
	get("segments", "/segments/"+segmentation.ID)
	typed := form.inputs()
	measure("part-forecast", func(v *visitor) page { return v.post(test+"/forecast", typed, finished...) })
	review := v.post(form.path, typed).shows(ok)
	get("form", form.path)
	get("review", review.path)

	v.post(test+"/register", review.inputs()).shows(ok)
	period := v.experiment(test).Plan.Period()
	v.moveTo(period.End.Add(-time.Minute))
	v.upload(test+"/events", ordersOf(customers, 10, period.End.Add(-time.Hour), "purchase")).shows(ok)
	get("home", "/")
	get("running", test+"/run")
	get("part-health", test+"/health")
	get("events", "/events")
	get("plan", test+"/plan")

	v.moveTo(period.End)
	get("part-live-readout", test+"/live-readout")
	v.post(test+"/close", nil).shows(ok)
	get("readout", test+"/readout")
	get("part-late-events", test+"/late-events")
}
