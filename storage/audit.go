package storage

import (
	"cmp"
	"context"
	"time"
)

// AuditEntry records who did what. Entries never change, and never name a customer.
type AuditEntry struct {
	ID      int64     `json:"id"`
	At      time.Time `json:"at"`
	Actor   string    `json:"actor"`
	Action  string    `json:"action"`  // such as "dataset.upload"
	Subject string    `json:"subject"` // the id of what was acted on, if it has one
	Detail  string    `json:"detail"`  // a phrase for people
}

type actorKey struct{}

// WithActor returns a context whose actions are logged under a name, such as a user's e-mail address.
func WithActor(ctx context.Context, actor string) context.Context {
	return context.WithValue(ctx, actorKey{}, actor)
}

// Actor returns the name given to [WithActor], or "system".
func Actor(ctx context.Context) string {
	actor, _ := ctx.Value(actorKey{}).(string)
	return cmp.Or(actor, "system")
}

// Audit logs an action. Call it inside the action's [DB.Write], so that both are stored or neither.
func (db *DB) Audit(ctx context.Context, action, subject, detail string) error {
	return db.write(ctx).Create(&AuditEntry{At: db.Now(), Actor: Actor(ctx), Action: action, Subject: subject, Detail: detail}).Error
}

// AuditQuery selects a page of the audit log.
type AuditQuery struct {
	Before int64 // the id of the previous page's last entry; zero for the first page
	Limit  int   // zero means 100
}

// AuditLog returns entries, newest first.
func (db *DB) AuditLog(ctx context.Context, query AuditQuery) ([]AuditEntry, error) {
	page := db.read(ctx).Order("id DESC").Limit(cmp.Or(query.Limit, 100))
	if query.Before > 0 {
		page = page.Where("id < ?", query.Before)
	}
	return all[AuditEntry](page)
}
