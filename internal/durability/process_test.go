//go:build services

package durability

import (
	"bytes"
	"fmt"
	"io"
	"mime/multipart"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func buildBinary(t *testing.T) string {
	binary := filepath.Join(t.TempDir(), "seglift")
	if output, err := exec.Command("go", "build", "-o", binary, "seglift/cmd/seglift").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return binary
}

// process is the real binary, serving one database on loopback.
type process struct {
	*testing.T
	binary, location, key string

	address string
	command *exec.Cmd
	client  *http.Client
}

func newProcess(t *testing.T, binary, location string) *process {
	key := must(exec.Command(binary, "key", "create", "--scope", "admin", "--db", location).Output())(t)
	p := &process{T: t, binary: binary, location: location, key: strings.TrimSpace(string(key))}
	p.start()
	t.Cleanup(p.kill)
	return p
}

func (p *process) start() {
	probe := must(net.Listen("tcp", "127.0.0.1:0"))(p)
	p.address = probe.Addr().String()
	check(p, probe.Close())
	p.client = &http.Client{Transport: &http.Transport{}, Timeout: time.Minute}
	p.command = exec.Command(p.binary, "serve", "--addr", p.address, "--db", p.location)
	check(p, p.command.Start())
	eventually(p, "the server starts", func() bool {
		response, err := p.client.Get("http://" + p.address + "/healthz")
		return err == nil && response.Body.Close() == nil
	})
}

// kill is kill -9.
func (p *process) kill() {
	_ = p.command.Process.Kill()
	_ = p.command.Wait()
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited a minute in vain until %s", what)
		}
	}
}

// send returns an error only when the server did not answer. A refusal fails the test.
func (p *process) send(method, path, mediaType string, body []byte) ([]byte, error) {
	p.Helper()
	request := must(http.NewRequest(method, "http://"+p.address+"/api/v1"+path, bytes.NewReader(body)))(p)
	request.Header.Set("Authorization", "Bearer "+p.key)
	request.Header.Set("Content-Type", mediaType)
	response, err := p.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if response.StatusCode >= http.StatusMultipleChoices {
		p.Fatalf("%s %s: %s %s", method, path, response.Status, reply)
	}
	return reply, err
}

func (p *process) post(path, format string, args ...any) ([]byte, error) {
	return p.send(http.MethodPost, path, "application/json", fmt.Appendf(nil, format, args...))
}

// upload sends a file, with pairs of a field's name and value.
func (p *process) upload(path, text string, fields ...string) ([]byte, error) {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for pair := range slices.Chunk(fields, 2) {
		check(p, form.WriteField(pair[0], pair[1]))
	}
	must(io.WriteString(must(form.CreateFormFile("file", "upload.csv"))(p), text))(p)
	check(p, form.Close())
	return p.send(http.MethodPost, path, form.FormDataContentType(), body.Bytes())
}

func (p *process) get(path string) []byte {
	p.Helper()
	return must(p.send(http.MethodGet, path, "", nil))(p)
}
