//go:build linux

package year

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
)

// client calls a server on loopback, as a program or as a browser would. Any refusal ends the benchmark.
type client struct {
	b        *testing.B
	url, key string
}

func (c *client) check(err error) {
	if err != nil {
		c.b.Fatal(err)
	}
}

// call returns the path at which any redirects ended, and the reply. A download is read and not kept.
func (c *client) call(method, path, mediaType string, body io.Reader, keep io.Writer) string {
	request, err := http.NewRequestWithContext(c.b.Context(), method, c.url+path, body)
	c.check(err)
	request.Header = http.Header{"Authorization": {"Bearer " + c.key}, "Content-Type": {mediaType}}
	response, err := http.DefaultClient.Do(request)
	c.check(err)
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		text, _ := io.ReadAll(response.Body)
		c.b.Fatalf("%s %s: %s %s", method, path, response.Status, text)
	}
	_, err = io.Copy(keep, response.Body)
	c.check(err)
	return response.Request.URL.Path
}

// record is what the benchmark needs of any reply of the API.
type record struct{ ID, Status string }

func (c *client) decode(method, path, mediaType string, body io.Reader) (reply record) {
	var text bytes.Buffer
	c.call(method, "/api/v1"+path, mediaType, body, &text)
	if text.Len() > 0 {
		c.check(json.Unmarshal(text.Bytes(), &reply))
	}
	return reply
}

// api sends JSON.
func (c *client) api(method, path, body string) record {
	return c.decode(method, path, "application/json", strings.NewReader(body))
}

func (c *client) download(path string) { c.call("GET", "/api/v1"+path, "", nil, io.Discard) }

// upload sends a file to the API.
func (c *client) upload(path string, fields url.Values, file string) record {
	mediaType, body := c.multipart(fields, file)
	return c.decode("POST", path, mediaType, body)
}

func (c *client) multipart(fields url.Values, name string) (mediaType string, body io.Reader) {
	file, err := os.Open(name)
	c.check(err)
	c.b.Cleanup(func() { _ = file.Close() })
	var head bytes.Buffer
	form := multipart.NewWriter(&head)
	for field := range fields {
		c.check(form.WriteField(field, fields.Get(field)))
	}
	_, err = form.CreateFormFile("file", name)
	c.check(err)
	return form.FormDataContentType(), io.MultiReader(&head, file, strings.NewReader(fmt.Sprintf("\r\n--%s--\r\n", form.Boundary())))
}

// page is a web page, with the parts that it loads once it is shown.
type page struct {
	*client
	path string
	root *html.Node
}

func (c *client) open(path string) page { return c.show("GET", path, "", nil) }

func (c *client) show(method, path, mediaType string, body io.Reader) page {
	var text bytes.Buffer
	path = c.call(method, path, mediaType, body, &text)
	root, err := html.Parse(&text)
	c.check(err)
	for node := range root.Descendants() {
		if strings.HasPrefix(attribute(node, "hx-trigger"), "load") {
			c.open(attribute(node, "hx-get"))
		}
	}
	return page{c, path, root}
}

// submit sends the form that goes to an action, as it stands but for the changes, and with a file unless that is "".
func (p page) submit(action string, changes url.Values, file string) page {
	fields := p.fields(action)
	maps.Copy(fields, changes)
	if file == "" {
		return p.show("POST", action, "application/x-www-form-urlencoded", strings.NewReader(fields.Encode()))
	}
	mediaType, body := p.multipart(fields, file)
	return p.show("POST", action, mediaType, body)
}

func (p page) fields(action string) url.Values {
	fields := url.Values{}
	for form := range p.root.Descendants() {
		if form.Data != "form" || !strings.HasPrefix(attribute(form, "action")+attribute(form, "hx-post"), action) {
			continue
		}
		for node := range form.Descendants() {
			switch kind := attribute(node, "type"); {
			case node.Data == "option" && (has(node, "selected") || !fields.Has(attribute(node.Parent, "name"))):
				fields.Set(attribute(node.Parent, "name"), attribute(node, "value"))
			case node.Data != "input" || kind == "file" || !has(node, "name"):
			case kind != "checkbox" && kind != "radio":
				fields.Add(attribute(node, "name"), attribute(node, "value"))
			case has(node, "checked"):
				fields.Add(attribute(node, "name"), cmp.Or(attribute(node, "value"), "on"))
			}
		}
		break
	}
	return fields
}

func has(node *html.Node, name string) bool {
	return slices.ContainsFunc(node.Attr, func(a html.Attribute) bool { return a.Key == name })
}

func attribute(node *html.Node, name string) string {
	for _, a := range node.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}
