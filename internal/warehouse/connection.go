package warehouse

import (
	"context"
	"database/sql"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/trinodb/trino-go-client/trino"

	"seglift/analysis/event"
	"seglift/base/human"
	"seglift/base/problem"
	"seglift/table/tablefile"
)

// VariablePrefix begins the name of every environment variable that holds a warehouse's URL.
// No other variable is ever read, so naming a source reaches none of the server's other secrets.
const VariablePrefix = "SEGLIFT_WAREHOUSE_"

// Limits of a source.
const (
	MaxQueryBytes  = 64 << 10
	MaxQueryTime   = time.Hour
	connectTimeout = 15 * time.Second
)

var variableName = regexp.MustCompile(`^` + VariablePrefix + `[A-Z0-9_]{1,60}$`)

// Connection is an open warehouse. Nothing that it returns shows its URL or any part of it.
type Connection struct {
	db       *sql.DB
	variable string
	postgres bool
	secrets  []string
}

// Open connects to the URL in an environment variable: postgres://… for PostgreSQL, or http(s)://… for Trino.
func Open(variable string) (*Connection, error) {
	if !variableName.MatchString(variable) {
		return nil, problem.Fieldf("variable", "must name an environment variable of the server, such as %sSHOP; "+
			"the URL itself is never typed in", VariablePrefix)
	}
	address := strings.TrimSpace(os.Getenv(variable))
	if address == "" {
		return nil, problem.Fieldf("variable", "%s is not set; put the warehouse's URL in it, and restart the server", variable)
	}
	c := &Connection{variable: variable}
	c.db = c.open(address)
	if c.db == nil {
		return nil, problem.Fieldf("variable", "%s does not hold a URL that can be used; write postgres://user:password@host/database, "+
			"or for Trino https://user:password@host/catalog/schema, with special characters percent-encoded", variable)
	}
	return c, nil
}

// open returns nil for a bad URL. The drivers' reasons would quote it.
func (c *Connection) open(address string) *sql.DB {
	parsed, err := url.Parse(address)
	if err != nil {
		return nil
	}
	c.secrets = secretsOf(parsed)
	switch parsed.Scheme {
	case "postgres", "postgresql":
		config, err := pgx.ParseConfig(address)
		if err != nil {
			return nil
		}
		if config.ConnectTimeout == 0 {
			config.ConnectTimeout = connectTimeout
		}
		c.postgres = true
		return stdlib.OpenDB(*config)
	case "http", "https":
		config, err := trino.ParseDSN(address)
		if err != nil {
			return nil
		}
		if config.RequestRetryTimeout == nil {
			config.RequestRetryTimeout = new(connectTimeout) // the client would try a dead server for two minutes
		}
		connector, err := trino.NewConnector(config)
		if err != nil {
			return nil
		}
		return sql.OpenDB(connector)
	}
	return nil
}

// Close ends the connection.
func (c *Connection) Close() error { return c.db.Close() }

// query runs a statement that cannot write: on PostgreSQL its transaction is read-only, and on Trino it is a SELECT.
func (c *Connection) query(ctx context.Context, field, statement string, read func(*sql.Rows, []*sql.ColumnType) error) (err error) {
	ctx, cancel := context.WithTimeout(ctx, MaxQueryTime)
	defer cancel()
	defer func() { err = c.explain(ctx, field, err) }()

	run := c.db.QueryContext
	if c.postgres {
		tx, err := c.db.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
		if err != nil {
			return err
		}
		defer func() { _ = tx.Rollback() }()
		if _, err := tx.ExecContext(ctx, "SET LOCAL standard_conforming_strings = on"); err != nil {
			return err
		}
		run = tx.QueryContext
	}
	rows, err := run(ctx, statement)
	if err != nil {
		return err
	}
	defer rows.Close()
	columns, err := rows.ColumnTypes()
	if err == nil {
		err = read(rows, columns)
	}
	if err != nil {
		return err
	}
	return rows.Err()
}

func selectAll(query string) string { return "SELECT * FROM (\n" + bare(query) + "\n) AS q" }

// columns checks a query without running it in earnest, and returns what it would give.
func (c *Connection) columns(ctx context.Context, field, query string) (columns []*sql.ColumnType, err error) {
	if len(query) > MaxQueryBytes {
		return nil, problem.Fieldf(field, "is longer than %d KiB; put it in a view", MaxQueryBytes>>10)
	}
	err = c.query(ctx, field, selectAll(query)+" LIMIT 0", func(_ *sql.Rows, found []*sql.ColumnType) error {
		columns = found
		return nil
	})
	return columns, err
}

// The inputs at which a refusal points.
const (
	customersField = "customers_query"
	eventsField    = "events_query"
)

// CheckCustomers refuses a query for customers that the warehouse cannot run.
func (c *Connection) CheckCustomers(ctx context.Context, query string) error {
	_, err := c.columns(ctx, customersField, query)
	return err
}

// Customers runs a query for customers. The caller closes the file.
func (c *Connection) Customers(ctx context.Context, name, query string) (*tablefile.File, error) {
	return c.download(ctx, name, customersField, selectAll(query))
}

// Describe finds out what a query for events returns, and refuses one that lacks what is needed.
func (c *Connection) Describe(ctx context.Context, query string) (Events, error) {
	columns, err := c.columns(ctx, eventsField, query)
	if err != nil {
		return Events{}, err
	}
	e := Events{Query: query, Has: map[string]bool{}, TimeColumn: `"timestamp"`, Dialect: standard, postgres: c.postgres}
	types, names := map[string]string{}, []string{}
	for _, column := range columns {
		types[column.Name()], names = strings.ToUpper(column.DatabaseTypeName()), append(names, column.Name())
	}
	for _, name := range names {
		if name != "customer_id" && name != "timestamp" && !slices.Contains(OptionalColumns, name) {
			// Passing over a misspelt order_id or cancelled would quietly change the counts.
			return e, problem.Fieldf(eventsField, "returns a column %q; rename it with AS or leave it out, "+
				"so that there are only customer_id, timestamp and any of %s",
				name, human.List(OptionalColumns, "or"))
		}
		e.Has[name] = true
	}
	kind, timed := timeKindOf(types["timestamp"])
	switch id := types["customer_id"]; {
	case id == "" || types["timestamp"] == "":
		return e, problem.Fieldf(eventsField, "must return customer_id and timestamp, but returns %s; rename columns with AS",
			human.List(names, "and"))
	case !timed:
		return e, problem.Fieldf(eventsField, "returns timestamp as %s; cast it to a timestamp or a date", types["timestamp"])
	case slices.Contains([]string{"FLOAT4", "FLOAT8", "REAL", "DOUBLE"}, id):
		return e, problem.Fieldf(eventsField, "returns customer_id as a floating-point number; cast it to BIGINT or VARCHAR")
	}
	e.TimeKind = kind
	return e, nil
}

func timeKindOf(sqlType string) (kind event.TimeKind, timed bool) {
	switch {
	case sqlType == "DATE":
		return event.Date, true
	case sqlType == "TIMESTAMPTZ" || strings.HasPrefix(sqlType, "TIMESTAMP") && strings.HasSuffix(sqlType, "WITH TIME ZONE"):
		return event.Instant, true
	default:
		return event.Local, strings.HasPrefix(sqlType, "TIMESTAMP")
	}
}

// Totals runs a test's SQL over a query for events, and returns the result for [Test.Outcomes]. The caller closes the file.
func (c *Connection) Totals(ctx context.Context, name string, t Test, query string) (*tablefile.File, error) {
	events, err := c.Describe(ctx, query)
	if err != nil {
		return nil, err
	}
	statement, err := t.SQL(events)
	if err != nil {
		return nil, err
	}
	return c.download(ctx, name, eventsField, statement)
}
