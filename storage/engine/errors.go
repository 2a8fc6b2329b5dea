package engine

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/mattn/go-sqlite3"

	"seglift/base/problem"
)

// Refusals by the database itself. Each is a [problem.Conflict]; match it with [errors.Is] to word it better.
var (
	ErrFrozen    = problem.Conflict.Errorf("that is frozen and cannot be changed")
	ErrDuplicate = problem.Conflict.Errorf("that already exists")
	ErrReference = problem.Conflict.Errorf("that is still in use, or refers to something that has been deleted")
)

// ErrFull is the failure to write to a full disk.
var ErrFull = problem.Unavailable.Errorf("the database's disk is full, so nothing was changed; free some space and try again")

var (
	errUnwritable = problem.Unavailable.Errorf("the database cannot be read or written; " +
		"check its disk's free space and its permissions, and try again")
	errBusy    = problem.Unavailable.Errorf("the database is busy; try again in a moment")
	errLost    = problem.Unavailable.Errorf("the database cannot be reached; check that it is running, and try again")
	errDamaged = problem.Unavailable.Errorf("the database file is damaged, or is not a database; check its path, or restore a backup")
)

// explained shows the user a refusal, and keeps the driver's error behind it.
type explained struct{ refusal, cause error }

func (e explained) Error() string   { return e.refusal.Error() }
func (e explained) Unwrap() []error { return []error{e.refusal, e.cause} }

// Explain turns a driver's error into one that a user can act on, where there is one.
func Explain(err error) error {
	if err == nil || problem.KindOf(err) != problem.Internal || errors.Is(err, context.Canceled) {
		return err
	}
	if refusal := refusalFor(err); refusal != nil {
		return explained{refusal, err}
	}
	return err
}

// explainOpening also shows the driver's words, which tell an operator of a wrong password or host.
func explainOpening(err error) error {
	if failure, ok := errors.AsType[explained](Explain(err)); ok {
		return fmt.Errorf("%w (%w)", failure.refusal, failure.cause)
	}
	return err
}

func refusalFor(err error) error {
	if failure, ok := errors.AsType[sqlite3.Error](err); ok {
		return sqliteRefusal(failure)
	}
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return postgresRefusal(failure.Code)
	}
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	if _, ofNetwork := errors.AsType[net.Error](err); connecting || ofNetwork {
		return errLost
	}
	for _, lost := range []error{driver.ErrBadConn, sql.ErrConnDone, pgconn.ErrConnClosed, io.ErrUnexpectedEOF} {
		if errors.Is(err, lost) {
			return errLost
		}
	}
	return nil
}

func sqliteRefusal(failure sqlite3.Error) error {
	switch failure.ExtendedCode {
	case sqlite3.ErrConstraintTrigger:
		return ErrFrozen
	case sqlite3.ErrConstraintUnique, sqlite3.ErrConstraintPrimaryKey:
		return ErrDuplicate
	case sqlite3.ErrConstraintForeignKey:
		return ErrReference
	}
	switch failure.Code {
	case sqlite3.ErrFull:
		return ErrFull
	case sqlite3.ErrIoErr, sqlite3.ErrReadonly, sqlite3.ErrCantOpen, sqlite3.ErrPerm:
		return errUnwritable
	case sqlite3.ErrBusy, sqlite3.ErrLocked:
		return errBusy
	case sqlite3.ErrCorrupt, sqlite3.ErrNotADB:
		return errDamaged
	}
	return nil
}

// postgresRefusal reads a SQLSTATE, whose first two characters are its class.
func postgresRefusal(code string) error {
	switch {
	case code == "P0001": // raised by one of our triggers
		return ErrFrozen
	case code == "23505":
		return ErrDuplicate
	case code == "23503":
		return ErrReference
	case code == "22021":
		return problem.Invalid.Errorf("the text holds a NUL character or is not UTF-8; remove it and try again")
	case code == "3D000", strings.HasPrefix(code, "28"):
		return problem.Unavailable.Errorf("PostgreSQL does not accept the user, the password or the database's name; " +
			"correct the URL, or create them")
	case code == "42501":
		return problem.Unavailable.Errorf("the PostgreSQL user may not create or use seglift's tables; make it the owner of the database")
	case code == "53100":
		return ErrFull
	case code == "25006", strings.HasPrefix(code, "58"):
		return errUnwritable
	case strings.HasPrefix(code, "40"), strings.HasPrefix(code, "53"):
		return errBusy
	case strings.HasPrefix(code, "08"), strings.HasPrefix(code, "57"):
		return errLost
	}
	return nil
}
