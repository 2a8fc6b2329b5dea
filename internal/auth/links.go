package auth

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"seglift/base/problem"
	"seglift/storage"
)

// Purpose is what a link lets its holder do. Links stand in for a default password and for
// a mail server: whoever makes one passes it on.
type Purpose string

const (
	SetUp      Purpose = "set_up"     // become the first admin
	Invitation Purpose = "invitation" // join with a role
	Reset      Purpose = "reset"      // choose a new password
	Guest      Purpose = "guest"      // sign in with no password, any number of times
)

// Life is how long a link of this purpose works.
func (p Purpose) Life() time.Duration {
	switch p {
	case SetUp:
		return 30 * time.Minute
	case Invitation:
		return 7 * 24 * time.Hour
	default:
		return 24 * time.Hour
	}
}

// LinkToken is a link's secret.
type LinkToken string

// Path returns where on the service the link is opened.
func (t LinkToken) Path() string { return "/welcome/" + string(t) }

var errDeadLink = problem.NotFound.Errorf(`this link has expired or has been used; ` +
	`ask an admin for a new one, or make one on the server with "seglift user"`)

// SetUpLink returns a link that creates the first admin, or "" if there is an admin already.
func (a *Accounts) SetUpLink(ctx context.Context) (LinkToken, error) {
	if done, err := a.hasAdmin(ctx); done || err != nil {
		return "", err
	}
	return a.addLink(ctx, SetUp, "", Admin)
}

// Invite returns a link with which a new person chooses their password. It replaces any earlier invitation.
func (a *Accounts) Invite(ctx context.Context, email string, role Role) (token LinkToken, err error) {
	email = foldEmail(email)
	if err := errors.Join(validateEmail(email), role.validate()); err != nil {
		return "", err
	}
	err = a.db.WriteLocked(ctx, storage.AccountsLock, func(ctx context.Context) error {
		if err := a.requireUnused(ctx, email); err != nil {
			return err
		}
		if token, err = a.replaceLink(ctx, Invitation, email, role); err != nil {
			return err
		}
		return a.db.Audit(ctx, "user.invite", "", fmt.Sprintf("%s, as %s", email, role))
	})
	return token, err
}

// Invitations returns those that can still be accepted.
func (a *Accounts) Invitations(ctx context.Context) ([]storage.Link, error) {
	return a.db.Links(ctx, string(Invitation))
}

func (a *Accounts) WithdrawInvitation(ctx context.Context, id string) error {
	return a.db.WriteLocked(ctx, storage.AccountsLock, func(ctx context.Context) error {
		link, err := a.db.Link(ctx, id)
		if err != nil {
			return err
		}
		if err := a.db.DeleteLinksFor(ctx, link.Email); err != nil {
			return err
		}
		return a.db.Audit(ctx, "user.withdraw_invitation", "", link.Email)
	})
}

// ResetLink returns a link with which a person chooses a new password. The old one works until they do.
func (a *Accounts) ResetLink(ctx context.Context, email string) (token LinkToken, err error) {
	err = a.db.WriteLocked(ctx, storage.AccountsLock, func(ctx context.Context) error {
		user, err := a.db.UserByEmail(ctx, foldEmail(email))
		if err != nil {
			return err
		}
		if user == nil {
			return problem.NotFound.Errorf("nobody signs in as %s; check the address, or invite them", email)
		}
		if token, err = a.replaceLink(ctx, Reset, user.Email, Role(user.Role)); err != nil {
			return err
		}
		return a.db.Audit(ctx, "user.issue_reset", user.ID, user.Email)
	})
	return token, err
}

// GuestLink returns a link that signs its holder in with no password, as the demo's visitor is.
// The account is created if need be.
func (a *Accounts) GuestLink(ctx context.Context, email string, role Role) (token LinkToken, err error) {
	err = a.db.WriteLocked(ctx, storage.AccountsLock, func(ctx context.Context) error {
		user, err := a.db.UserByEmail(ctx, email)
		if err == nil && user == nil {
			err = a.db.SaveUser(ctx, a.newUser(email, role))
		}
		if err != nil {
			return err
		}
		token, err = a.addLink(ctx, Guest, email, role)
		return err
	})
	return token, err
}

func (a *Accounts) replaceLink(ctx context.Context, purpose Purpose, email string, role Role) (LinkToken, error) {
	if err := a.db.DeleteLinksFor(ctx, email); err != nil {
		return "", err
	}
	return a.addLink(ctx, purpose, email, role)
}

func (a *Accounts) addLink(ctx context.Context, purpose Purpose, email string, role Role) (LinkToken, error) {
	token := rand.Text()
	return LinkToken(token), a.db.AddLink(ctx, storage.Link{
		ID: storage.NewID("link"), Hash: hashOf(token), Purpose: string(purpose),
		Email: email, Role: string(role), ExpiresAt: a.db.Now().Add(purpose.Life()),
	})
}
