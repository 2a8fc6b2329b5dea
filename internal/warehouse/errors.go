package warehouse

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/trinodb/trino-go-client/trino"

	"seglift/base/problem"
)

// explain replaces a driver's error, which may quote the URL, with one that is safe to show and to log.
// Only what the warehouse says of a query is passed on.
func (c *Connection) explain(ctx context.Context, field string, err error) error {
	unavailable := func(what string) error {
		return problem.Unavailable.Errorf("the warehouse in %s %s", c.variable, what)
	}
	refused := func(reason string) error {
		return problem.Fieldf(field, "the warehouse could not run it: %s", c.scrub(reason))
	}

	postgres, _ := errors.AsType[*pgconn.PgError](err)
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	trinoFault, _ := errors.AsType[*trino.ErrTrino](err)
	reply, _ := errors.AsType[*trino.ErrQueryFailed](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, unreachable := errors.AsType[net.Error](err)
	switch {
	case err == nil:
		return nil
	case errors.Is(ctx.Err(), context.Canceled):
		return ctx.Err()
	case ctx.Err() != nil:
		return unavailable("took too long; narrow the query, or index or partition the events by time")
	case postgres != nil && connecting,
		reply != nil && (reply.StatusCode == http.StatusUnauthorized || reply.StatusCode == http.StatusForbidden):
		return unavailable("refused the connection; check the user, the password and the database in its URL")
	case postgres != nil && postgres.SeverityUnlocalized == "ERROR": // Severity is in the server's language
		return refused(postgres.Message)
	case trinoFault != nil:
		return refused(trinoFault.Message)
	case untrusted:
		return unavailable("has a certificate that this server does not trust; name its authority in the URL")
	case connecting || unreachable:
		return unavailable("cannot be reached; check that it is up, and the host and port in its URL")
	default:
		return unavailable("broke off, or did not answer as PostgreSQL or Trino does; check its URL and its own log, and try again")
	}
}

// secretsOf lists the parts of a URL that a warehouse's message might repeat, longest first.
func secretsOf(address *url.URL) []string {
	password, _ := address.User.Password()
	secrets := []string{password, address.User.Username(), address.Hostname()}
	for name, values := range address.Query() {
		if secretParameter.MatchString(name) {
			secrets = append(secrets, values...)
		}
	}
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return slices.DeleteFunc(secrets, func(secret string) bool { return secret == "" })
}

var secretParameter = regexp.MustCompile(`(?i)user|pass|token|secret|credential|key|host`)

func (c *Connection) scrub(message string) string {
	for _, secret := range c.secrets {
		message = strings.ReplaceAll(message, secret, "…")
	}
	return message
}
