package access_test

import (
	"bytes"
	"encoding/base64"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/gin-gonic/gin"

	"seglift/handlers/access"
	"seglift/internal/auth"
	"seglift/storage/storagetest"
)

// TestGate sends requests to one route that needs the right to send events, and reads their bodies.
func TestGate(t *testing.T) {
	gin.SetMode(gin.TestMode)
	accounts, engine := auth.New(storagetest.New(t)), gin.New()
	fail := func(c *gin.Context, err error) {
		status, _ := access.Explain(c.Request.Context(), err)
		c.Status(status)
	}
	access.NewGate(engine, accounts).Router(fail).POST("/events", auth.SendEvents, func(c *gin.Context) {
		if _, err := io.Copy(io.Discard, c.Request.Body); err != nil {
			fail(c, err)
		}
	})
	key := func(scope auth.Scope) string {
		secret, err := accounts.CreateKey(t.Context(), string(scope), scope)
		if err != nil {
			t.Fatal(err)
		}
		return secret
	}
	sender, reader := key("events"), key("assignments")
	basic := func(user, password string) string {
		return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))
	}

	for _, test := range []struct {
		name, authorization string
		header              [2]string
		bodyBytes, want     int
	}{
		{name: "a stranger", want: http.StatusUnauthorized},
		{name: "a wrong key", authorization: "Bearer " + sender + "x", want: http.StatusUnauthorized},
		{name: "a key of another scope", authorization: "Bearer " + reader, want: http.StatusForbidden},
		{name: "a bearer token", authorization: "bearer  " + sender, want: http.StatusOK},
		{name: "the key as the user", authorization: basic(sender, ""), want: http.StatusOK},
		{name: "the key as the password", authorization: basic("tool", sender), want: http.StatusOK},
		{name: "another site's page", authorization: "Bearer " + sender, header: [2]string{"Sec-Fetch-Site", "cross-site"},
			want: http.StatusForbidden},
		{name: "an ended session beside a key", authorization: "Bearer " + sender, header: [2]string{"Cookie", "seglift_session=ended"},
			want: http.StatusUnauthorized},
		{name: "the largest body", authorization: "Bearer " + sender, bodyBytes: access.MaxBodyBytes, want: http.StatusOK},
		{name: "a larger body", authorization: "Bearer " + sender, bodyBytes: access.MaxBodyBytes + 1, want: http.StatusRequestEntityTooLarge},
		{name: "a larger upload", authorization: "Bearer " + sender, header: [2]string{"Content-Type", gin.MIMEMultipartPOSTForm},
			bodyBytes: access.MaxBodyBytes + 1, want: http.StatusOK},
	} {
		request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/events", bytes.NewReader(make([]byte, test.bodyBytes)))
		request.Header.Set("Authorization", test.authorization)
		if test.header[0] != "" {
			request.Header.Set(test.header[0], test.header[1])
		}
		reply := httptest.NewRecorder()
		engine.ServeHTTP(reply, request)
		if reply.Code != test.want {
			t.Errorf("%s: got %d, want %d", test.name, reply.Code, test.want)
		}
	}
}
