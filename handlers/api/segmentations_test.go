package api_test

import (
	"bytes"
	"encoding/json"
	"io"
	"mime/multipart"
	"net/http"
	"strings"
	"testing"

	"seglift/handlers/handlerstest"
	"seglift/internal/app/apptest"
	"seglift/internal/auth"
)

// script calls the API with an admin key, as a user's script would.
type script struct {
	*testing.T
	server *handlerstest.Server
	key    string
}

func newScript(t *testing.T) script {
	server := handlerstest.New(t)
	return script{t, server, server.Key(t, auth.AdminScope)}
}

// send checks a reply's status and that it holds want, and returns its id, if it has one.
func (s script) send(method, path, mediaType, body string, status int, want string) (id string) {
	s.Helper()
	request, err := http.NewRequest(method, s.server.URL+"/api/v1"+path, strings.NewReader(body))
	if err != nil {
		s.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+s.key)
	request.Header.Set("Content-Type", mediaType)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != status || !bytes.Contains(text, []byte(want)) {
		s.Fatalf("%s %s: %d %.400s (%v); want %d with %s", method, path, response.StatusCode, text, err, status, want)
	}
	var reply struct{ ID string }
	_ = json.Unmarshal(text, &reply)
	return reply.ID
}

func (s script) call(method, path, body string, status int, want string) (id string) {
	s.Helper()
	return s.send(method, path, "application/json", body, status, want)
}

// uploadForm returns a form whose fields follow its file.
func uploadForm(file string, fields ...string) (mediaType, body string) {
	var text strings.Builder
	form := multipart.NewWriter(&text)
	part, _ := form.CreateFormFile("file", "customers.csv")
	_, _ = io.WriteString(part, file)
	for i := 0; i < len(fields); i += 2 {
		_ = form.WriteField(fields[i], fields[i+1])
	}
	_ = form.Close()
	return form.FormDataContentType(), text.String()
}

func TestFromUploadToErasure(t *testing.T) {
	s := newScript(t)
	mediaType, form := uploadForm(apptest.CustomersCSV(90), "name", "Spring", "as_of", "2025-03-01", "time_zone", "Europe/Berlin")
	dataset := s.send("POST", "/datasets", mediaType, form, 200, `"as_of":"2025-02-28T23:00:00Z"`)
	s.call("POST", "/datasets/"+dataset+"/roles", `{"columns": [{"column": "visits", "role": "ignored"}]}`,
		200, `"role":"ignored","suggested":"number"`)
	s.call("GET", "/datasets", "", 200, `"name":"Spring"`)

	id := s.call("POST", "/segmentations", `{"dataset_id": "`+dataset+`", "k": 2, "method": "gmm"}`, 200, `"status"`)
	s.server.Await(t, id)
	path := "/segmentations/" + id
	s.call("POST", path+"/rename", `{"names": {"s2": "Big spenders"}}`, 200, "Big spenders")
	s.call("POST", path+"/freeze", "", 200, `"digest"`)
	s.call("GET", path+"/segments.csv", "", 200, "customer_id,segment\nc0,Big spenders\nc1,s1\n")
	s.call("GET", path+"/scores.csv?probabilities=true&dataset_id="+dataset, "", 200, "c0,Big spenders,0,1\n")
	s.call("GET", path+"/report.html", "", 200, "Big spenders")
	s.call("GET", path+"/model.json", "", 200, `"version"`)
	s.call("GET", path+"/comparison?with="+id, "", 200, `"ari":1`)
	s.call("GET", path+"/baselines?window=14d", "", 200, `{"baselines":{}}`)
	s.call("GET", path+"/linkage.csv", "", 422, "only a tree")

	s.call("POST", "/erasures", `{"customer_ids": ["person0@example.com"]}`, 200, `"records":1`)
	s.call("GET", path+"/segments.csv", "", 200, "customer_id,segment\nc1,s1\n")
	s.call("DELETE", "/datasets/"+dataset, "", 204, "")
	s.call("GET", path, "", 404, "no segmentation")
}

func TestAnUploadNamesItsHeaderRowAndSeparator(t *testing.T) {
	s := newScript(t)
	file := "customer_id is first\n" + strings.ReplaceAll(apptest.CustomersCSV(9), ",", "^")
	mediaType, form := uploadForm(file, "header_row", "2", "separator", "^")
	s.send("POST", "/datasets", mediaType, form, 200, `"visits"`)
	mediaType, form = uploadForm(file, "header_row", "second")
	s.send("POST", "/datasets", mediaType, form, 422, `"location":"header_row"`)
}

func TestBadUploads(t *testing.T) {
	s := newScript(t)
	mediaType, form := uploadForm(apptest.CustomersCSV(90))
	s.send("POST", "/datasets", mediaType, form[:len(form)/2], 422, "cut short")
	s.send("POST", "/datasets", mediaType, strings.Replace(form, `name="file"`, `name="upload"`, 1), 422, "upload: is not a field")
	s.send("POST", "/datasets", "text/csv", apptest.CustomersCSV(5), 422, "multipart/form-data")
	mediaType, form = uploadForm(apptest.CustomersCSV(5), "as_of", "soon")
	s.send("POST", "/datasets", mediaType, form, 422, `"location":"as_of"`)
	s.call("GET", "/datasets", "", 200, `{"datasets":[]}`)
}

func TestMistakesAreNamed(t *testing.T) {
	s := newScript(t)
	s.call("POST", "/segmentations", `{"dataset_id": "x", "k": "4"}`, 422,
		`"detail":"k: expected integer","errors":[{"message":"expected integer","location":"k"}]`)
	s.send("POST", "/segmentations", "application/x-www-form-urlencoded", `{"dataset_id": "x"}`, 415, "Content-Type: application/json")
	mediaType, form := uploadForm(apptest.CustomersCSV(10), "asof", "2026-03-01")
	s.send("POST", "/datasets", mediaType, form, 422, "asof: is not a field of this form; choose among amounts, as_of,")
	mediaType, form = uploadForm("customer_id,date,amount\nc1,2026-03-01,5", "value", "paid")
	s.send("POST", "/events/files", mediaType, form, 422, `"settings":["value"]`)
}

func TestAPlaceholderDateLeavesTheSummaryReadable(t *testing.T) {
	s := newScript(t)
	s.call("POST", "/events", `{"events": [{"customer_id": "c1", "timestamp": "9999-12-31T23:59:59-05:00"}]}`, 200, "")
	s.call("GET", "/events/summary", "", 200, `"latest":"9999-12-31`)
}
