//go:build linux

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"
)

// BenchmarkService takes one test through a real server's API, and reports each step's seconds.
// After the restart nothing is in memory.
func BenchmarkService(b *testing.B) {
	atEachSize(b, func(b *testing.B, _ int) {
		for b.Loop() {
			s := &benchmarkServer{b: b, db: b.TempDir() + "/seglift.db"}
			runCommand(b, "key create --scope admin --db "+s.db, "key.txt")
			s.start()
			var dataset, segments, test struct{ ID, Status string }
			s.step("upload", func() { s.upload("/api/v1/datasets", "as_of", "2026-03-01", "customers.csv", &dataset) })
			s.step("segment", func() {
				s.post("/api/v1/segmentations", fmt.Sprintf(`{"dataset_id": %q, "k": 4}`, dataset.ID), &segments)
				for segments.Status == "running" {
					time.Sleep(10 * time.Millisecond)
					s.call("GET", "/api/v1/segmentations/"+segments.ID, "", nil, &segments)
				}
			})
			s.step("freeze", func() { s.post("/api/v1/segmentations/"+segments.ID+"/freeze", "{}", nil) })
			s.post("/api/v1/experiments", fmt.Sprintf(`{"segmentation_id": %q, "plan": %s}`, segments.ID, benchmarkPlan), &test)
			page := "/experiments/" + test.ID
			api := "/api/v1" + page
			s.step("register", func() { s.post(api+"/register", "{}", nil) })
			b.ReportMetric(s.peakMB(), "registered-MB")
			s.step("export", func() { s.get(api + "/assignments.csv") })
			s.step("send-lists", func() { s.get(api + "/send-lists.zip?format=plain") })
			s.step("orders", func() { s.upload("/api/v1/events/files", "experiment_id", test.ID, "orders.csv", nil) })
			peak := s.stop()

			s.start()
			s.step("first-readout", func() { s.get(api + "/readout") })
			s.step("first-lookup", func() { s.get(api + "/assignment?customer_id=c000000007") })
			s.step("close", func() { s.post(api+"/close", `{"confirm_complete": true}`, nil) })
			s.step("bundle", func() { s.get(api + "/bundle.zip") })
			var slowest time.Duration
			for _, path := range []string{"/", "/customers", "/customers/" + dataset.ID, "/segments", "/segments/" + segments.ID,
				"/experiments/new?segmentation=" + segments.ID, page + "/run", page + "/readout", page + "/plan", "/events"} {
				slowest = max(slowest, timed(func() { s.get(path) }))
			}
			b.ReportMetric(slowest.Seconds(), "slowest-page-s")
			b.ReportMetric(max(peak, s.stop()), "peak-MB")
		}
	})
}

type benchmarkServer struct {
	b            *testing.B
	db, url, key string
	process      *exec.Cmd
}

func (s *benchmarkServer) check(err error) {
	if s.b.Helper(); err != nil {
		s.b.Fatal(err)
	}
}

func (s *benchmarkServer) start() {
	key, err := os.ReadFile("key.txt")
	s.check(err)
	s.key = strings.TrimSpace(string(key))
	s.process = exec.CommandContext(s.b.Context(), "seglift", "serve", "--addr", "127.0.0.1:0", "--db", s.db, "--log-level", "error")
	log, err := s.process.StdoutPipe()
	s.check(err)
	s.check(s.process.Start())
	for lines := bufio.NewScanner(log); lines.Scan(); { // the first admin's link tells the port
		if url, _, found := strings.Cut(strings.TrimSpace(lines.Text()), "/welcome/"); found {
			s.url = url
			s.get("/readyz")
			return
		}
	}
	s.b.Fatal("the server did not start")
}

func (s *benchmarkServer) peakMB() float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.process.Process.Pid))
	s.check(err)
	kilobytes, err := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]))
	s.check(err)
	return float64(kilobytes) / 1024
}

func (s *benchmarkServer) stop() (peakMB float64) {
	peakMB = s.peakMB()
	s.check(s.process.Process.Signal(os.Interrupt))
	s.check(s.process.Wait())
	return peakMB
}

func timed(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}

func (s *benchmarkServer) step(name string, work func()) {
	s.b.ReportMetric(timed(work).Seconds(), name+"-s")
}

func (s *benchmarkServer) call(method, path, mediaType string, body io.Reader, reply any) {
	request, err := http.NewRequest(method, s.url+path, body)
	s.check(err)
	request.Header = http.Header{"Authorization": {"Bearer " + s.key}, "Content-Type": {mediaType}}
	response, err := http.DefaultClient.Do(request)
	s.check(err)
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		text, _ := io.ReadAll(response.Body)
		s.b.Fatalf("%s %s: %.500s", method, path, text)
	}
	if reply != nil {
		s.check(json.NewDecoder(response.Body).Decode(reply))
	}
	_, err = io.Copy(io.Discard, response.Body)
	s.check(err)
}

func (s *benchmarkServer) get(path string) { s.call("GET", path, "", nil, nil) }

func (s *benchmarkServer) post(path, body string, reply any) {
	s.call("POST", path, "application/json", strings.NewReader(body), reply)
}

// upload streams a form of one field and one file.
func (s *benchmarkServer) upload(path, field, value, name string, reply any) {
	file, err := os.Open(name)
	s.check(err)
	defer file.Close()
	const part = "--part\r\nContent-Disposition: form-data; name="
	head := fmt.Sprintf("%s%q\r\n\r\n%s\r\n%s\"file\"; filename=%q\r\n\r\n", part, field, value, part, name)
	s.call("POST", path, "multipart/form-data; boundary=part", io.MultiReader(strings.NewReader(head), file, strings.NewReader("\r\n--part--\r\n")), reply)
}
