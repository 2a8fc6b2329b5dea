package auth

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"seglift/base/problem"
	"seglift/storage"
)

const (
	keyPrefix     = "seglift_" // so that secret scanners and people can tell what it is
	maxKeyNameLen = 100
)

// CreateKey returns a new key, which cannot be seen again. The name says who holds it, and may be empty.
func (a *Accounts) CreateKey(ctx context.Context, name string, scope Scope) (string, error) {
	name = cmp.Or(strings.TrimSpace(name), "Unnamed key")
	var nameErr error
	if utf8.RuneCountInString(name) > maxKeyNameLen {
		nameErr = problem.Fieldf("name", "is too long; use at most %d characters", maxKeyNameLen)
	}
	if err := errors.Join(nameErr, scope.validate()); err != nil {
		return "", err
	}
	secret := keyPrefix + rand.Text()
	key := &storage.APIKey{
		ID: storage.NewID("key"), Hash: hashOf(secret), Name: name, Scope: string(scope),
		Ending: secret[len(secret)-4:], CreatedAt: a.db.Now(), CreatedBy: storage.Actor(ctx),
	}
	return secret, a.db.Write(ctx, func(ctx context.Context) error {
		if err := a.db.AddAPIKey(ctx, key); err != nil {
			return err
		}
		return a.db.Audit(ctx, "key.create", key.ID, fmt.Sprintf("%s, with the %s scope", name, scope))
	})
}

// Keys returns every key's description, newest first.
func (a *Accounts) Keys(ctx context.Context) ([]storage.APIKey, error) { return a.db.APIKeys(ctx) }

// RevokeKey stops a key at once here, and within [storage.EpochLag] in every other process.
func (a *Accounts) RevokeKey(ctx context.Context, id string) error {
	return a.db.Write(ctx, func(ctx context.Context) error {
		key, err := a.db.APIKey(ctx, id)
		if err != nil {
			return err
		}
		if err := a.db.DeleteAPIKey(ctx, id); err != nil {
			return err
		}
		if err := a.db.Raise(ctx, storage.AccessEpoch); err != nil {
			return err
		}
		return a.db.Audit(ctx, "key.revoke", id, key.Name)
	})
}

// knownKey spares lookups a query. It holds until some key is revoked.
type knownKey struct {
	caller Caller
	epoch  int64
}

// KeyHolder returns the caller that a key stands for.
func (a *Accounts) KeyHolder(ctx context.Context, secret string) (Caller, error) {
	epoch, err := a.db.Epoch(ctx, storage.AccessEpoch)
	if err != nil {
		return Caller{}, err
	}
	digest := sha256.Sum256([]byte(secret))
	if entry, ok := a.knownKeys.Load(digest); ok {
		if known := entry.(*knownKey); known.epoch == epoch {
			return known.caller, nil
		}
	}
	key, err := a.db.APIKeyByHash(ctx, hashOf(secret))
	if err != nil {
		return Caller{}, err
	}
	if key == nil {
		return Caller{}, problem.Unauthenticated.Errorf(`this API key is unknown or has been revoked; ` +
			`create one in Settings or with "seglift key create"`)
	}
	caller := Caller{Name: fmt.Sprintf("%s (key …%s)", key.Name, key.Ending), Scope: Scope(key.Scope)}
	a.knownKeys.Store(digest, &knownKey{caller, epoch})
	return caller, nil
}
