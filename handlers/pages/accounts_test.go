package pages_test

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"seglift/handlers/handlerstest"
	"seglift/internal/auth"
)

const goodPassword = "correct horse battery"

// person is a browser that has not signed in yet.
type person struct {
	*testing.T
	client *http.Client
}

func newPerson(t *testing.T) person {
	jar, _ := cookiejar.New(nil)
	return person{t, &http.Client{Jar: jar}}
}

// sees gets the address, or posts pairs of names and values to it, and returns what the pattern matches on the page.
func (p person) sees(pattern, address string, pairs ...string) string {
	p.Helper()
	method, form := http.MethodGet, url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		method, form[pairs[i]] = http.MethodPost, []string{pairs[i+1]}
	}
	request, _ := http.NewRequestWithContext(p.Context(), method, address, strings.NewReader(form.Encode()))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	reply, err := p.client.Do(request)
	if err != nil {
		p.Fatal(err)
	}
	defer reply.Body.Close()
	page, _ := io.ReadAll(reply.Body)
	found := regexp.MustCompile(pattern).Find(page)
	if found == nil {
		_, content, _ := strings.Cut(string(page), "<main")
		p.Fatalf("%s %s: %s has no %q:\n%s", method, address, reply.Status, pattern, content)
	}
	return string(found)
}

func TestFromTheFirstAdminToAResetPassword(t *testing.T) {
	server := handlerstest.New(t)
	token, err := server.Accounts.SetUpLink(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	const link = `http://[\d.:]+/welcome/\w+`
	setUp, people, signIn := server.URL+token.Path(), server.URL+"/settings/people", server.URL+"/sign-in"

	admin := newPerson(t)
	admin.sees("<h1>Sign in", people)
	admin.sees("Create the first admin", setUp)
	admin.sees(`(?s)too short.*value="admin@example.com"`, setUp, "email", "admin@example.com", "password", "short")
	admin.sees("Sign out", setUp, "email", "admin@example.com", "password", goodPassword)
	newPerson(t).sees("expired or has been used", setUp)

	analyst := newPerson(t)
	analyst.sees("Sign out", admin.sees(link, people, "email", "analyst@example.com", "role", "analyst"), "password", goodPassword)
	analyst.sees("The analyst role does not allow this", people)
	analyst.sees("is not your password", server.URL+"/settings", "current", "wrong", "password", "a new long password")
	analyst.sees("Your password is changed", server.URL+"/settings", "current", goodPassword, "password", "a new long password")
	analyst.sees("You are signed out", server.URL+"/sign-out", "", "")
	analyst.sees("password is wrong", signIn, "email", "analyst@example.com", "password", goodPassword)
	analyst.sees("Sign out", admin.sees(link, people+"/reset", "email", "analyst@example.com"), "password", goodPassword)

	admin.sees("(?s)User: reset password.*User: issue reset.*User: invite", server.URL+"/settings/audit")
	admin.sees("only admin", server.URL+admin.sees(`/settings/people/user_\w+/role`, people), "role", "marketer")

	// Signing in leads back to the page that was asked for, and never to another site.
	for next, want := range map[string]string{
		"/settings/keys":                 "Create a key",
		"//127.0.0.1:1/settings":         "Change your password",
		"http://127.0.0.1:1//settings":   "Change your password",
		`/\127.0.0.1:1`:                  "There is no page",
		"javascript:alert(document.URL)": "Sign out",
	} {
		newPerson(t).sees(want, signIn+"?next="+url.QueryEscape(next), "email", "admin@example.com", "password", goodPassword)
	}
}

func TestAKeyIsShownOnceAndItsNameStaysText(t *testing.T) {
	server := handlerstest.New(t)
	admin, keys := person{t, server.Browser(t, auth.Admin)}, server.URL+"/settings/keys"
	key := admin.sees(`seglift_[A-Z2-7]{26}`, keys, "name", "<b>Mailer</b>", "scope", "assignments")
	if page := admin.sees(`(?s).*&lt;b&gt;Mailer.*`, keys); strings.Contains(page, key) || strings.Contains(page, "<b>Mailer") {
		t.Fatal("the list shows the key, or its name as markup")
	}
	admin.sees("The key is revoked", server.URL+admin.sees(`/settings/keys/key_\w+/revoke`, keys), "", "")
	if _, err := server.Accounts.KeyHolder(t.Context(), key); err == nil {
		t.Fatal("the revoked key still works")
	}
}

func TestTheReferenceListsTheRoutes(t *testing.T) {
	server := handlerstest.New(t)
	person{t, server.Browser(t, auth.Analyst)}.sees(`(?s)<code>/openapi.json</code>.*id="object-Refusal"`, server.URL+"/reference")
}
