package warehouse

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"seglift/analysis/event"
	"seglift/analysis/outcome"
	"seglift/base/problem"
	"seglift/design"
	"seglift/randomize"
	"seglift/table"
	"seglift/table/tablefile"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func planOf(more ...string) *design.Plan {
	return must(design.Parse([]byte("name: test\nsend_at: 2026-03-02 09:00\nwindow: 14d\nmargin: 40\nextra_cost: 0.3\nsegments: [{name: " +
		"s1}, {name: s2}]\n" +
		strings.Join(more, "\n"))))
}

func fileOf(t *testing.T, text string) *tablefile.File {
	f := must(tablefile.OpenReader(strings.NewReader(text), "result.csv", tablefile.Options{}))
	t.Cleanup(func() { f.Close() })
	return f
}

func oneCustomer(id string) *outcome.Enrolment {
	return &outcome.Enrolment{IDs: table.StringsOf(id), Segments: []int32{0}, Placements: []randomize.Placement{randomize.Place(0, 0)}}
}

// The result and its stamp are as the SQL of version 0.1.0 gave them.
func TestImportedResult(t *testing.T) {
	test := Test{Protocol: planOf().Protocol(), Now: time.Date(2026, 4, 1, 0, 0, 0, 0, time.UTC)}
	const (
		header = "CUSTOMER_ID,EVENT,CAMPAIGN,EVENTS_BEFORE,VALUED_BEFORE,VALUE_BEFORE,EVENTS_1,VALUED_1,VALUE_1,FIRST_AT,LAST_AT,RESULT_ROWS,STAMP\n"
		order  = "7,order,NULL,0,0,-5,2,1,-1.5,2026-03-03 10:00:00 UTC,2026-03-04 10:00:00 UTC,2,STAMP\n"
		latest = ",latest,,0,0,0,0,0,0,,2026-03-20 10:00:00 UTC,2,STAMP\n"
	)
	read := func(customer, rows string) (*outcome.Outcomes, error) {
		return test.Outcomes(t.Context(), fileOf(t, header+strings.ReplaceAll(rows, "STAMP", "test-79f5ec3fce9c")), oneCustomer(customer))
	}
	o := must(read("7", order+latest))
	if !o.Converted[0] || o.Revenue[0] != -1.5 || o.PreConverted[0] || o.PreSpend[0] != -5 || o.Log.Latest.Day() != 20 || o.Log.FirstConversion.Day() != 3 {
		t.Errorf("%+v, %+v", o, o.Log)
	}

	if o.Log.Days != nil {
		t.Errorf("a result without days has %v", o.Log.Days)
	}

	test.Now = time.Date(2026, 3, 6, 0, 0, 0, 0, time.UTC)
	if o := must(read("7", order+latest)); !o.Log.Latest.Equal(test.Now) {
		t.Errorf("a count of 6 March reaches %v", o.Log.Latest)
	}

	for _, tc := range []struct{ customer, rows, says string }{
		{"7", order, "has 1 row, but the query returned 2"},
		{"7", order + latest + order + latest, "has 4 rows"},
		{"7", strings.ReplaceAll(order+latest, "STAMP", Test{Protocol: planOf("event: signup").Protocol()}.stamp()), "of another test"},
		{"8", order + latest, "matches no customer"},
	} {
		if _, err := read(tc.customer, tc.rows); problem.KindOf(err) != problem.Invalid || !strings.Contains(err.Error(), tc.says) {
			t.Errorf("got %v, want %q", err, tc.says)
		}
	}
}

func TestDialects(t *testing.T) {
	test := Test{Protocol: planOf("time_zone: Europe/Paris").Protocol()}
	test.Rules.Mapping.Events = map[string]string{`it's a\`: "purchase"}
	for name, want := range map[string][]string{
		"":          {`'it''s a\'`, "CAST('2026-03-02 08:00:00+00:00' AS TIMESTAMP WITH TIME ZONE)", "TIMESTAMP '2026-03-02 09:00:00'"},
		"BigQuery":  {`'it\'s a\\'`, "TIMESTAMP '2026-03-02 08:00:00+00:00'", "DATETIME '2026-03-02 09:00:00'", "DATE(happened, 'Europe/Paris')"},
		"snowflake": {`'it''s a\\'`, "AS TIMESTAMP_TZ)", "AS TIMESTAMP_NTZ)", "CONVERT_TIMEZONE('Europe/Paris', happened)"},
		"redshift":  {`'it''s a\\'`, "AS TIMESTAMPTZ)", "happened AT TIME ZONE 'Europe/Paris'"},
	} {
		dialect := must(ParseDialect(name))
		sql := must(test.SQL(ExampleEvents(event.Instant, dialect))) + must(test.SQL(ExampleEvents(event.Local, dialect)))
		for _, part := range want {
			if !strings.Contains(sql, part) {
				t.Errorf("%q lacks %s", name, part)
			}
		}
		if name == "BigQuery" && (strings.Contains(sql, "VARCHAR") || strings.Contains(sql, "DOUBLE")) {
			t.Error("the SQL has a type that BigQuery lacks")
		}
	}
	if _, err := ParseDialect("oracle"); problem.KindOf(err) != problem.Invalid {
		t.Errorf("got %v", err)
	}
}

func TestARefusalInAnotherLanguageIsPassedOn(t *testing.T) {
	refusal := &pgconn.PgError{Severity: "FEHLER", SeverityUnlocalized: "ERROR", Message: "Relation existiert nicht"}
	wantDiscreet(t, new(Connection).explain(t.Context(), eventsField, refusal), refusal.Message)
}

func wantDiscreet(t *testing.T, err error, says string) {
	t.Helper()
	if problem.KindOf(err) == problem.Internal || !strings.Contains(err.Error(), says) {
		t.Fatalf("got %v, want %q", err, says)
	}
	for _, secret := range []string{"hunter2", "nobody_known", "127.0.0.1"} {
		if strings.Contains(err.Error(), secret) {
			t.Errorf("%q shows %s", err, secret)
		}
	}
}

func TestCredentialsAreNeverShown(t *testing.T) {
	echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "no entry for nobody_known with hunter2", http.StatusUnauthorized)
	}))
	defer echo.Close()
	untrusted := httptest.NewTLSServer(http.NotFoundHandler())
	defer untrusted.Close()
	gone := httptest.NewServer(http.NotFoundHandler())
	gone.Close()

	for address, says := range map[string]string{
		"":                                       "is not set",
		"mysql://nobody_known:hunter2@127.0.0.1": "does not hold a URL",
		"postgres://nobody_known:hunter2%zz@127.0.0.1":                       "does not hold a URL",
		"postgres://nobody_known:hunter2@" + gone.Listener.Addr().String():   "cannot be reached",
		"http://nobody_known@" + echo.Listener.Addr().String():               "refused the connection",
		"https://nobody_known:hunter2@" + untrusted.Listener.Addr().String(): "certificate",
	} {
		t.Setenv(VariablePrefix+"SHOP", address)
		c, err := Open(VariablePrefix + "SHOP")
		if err == nil {
			err = c.CheckCustomers(t.Context(), "SELECT 1")
			c.Close()
		}
		wantDiscreet(t, err, says)
	}
	for _, name := range []string{"HOME", "postgres://nobody_known:hunter2@127.0.0.1"} {
		_, err := Open(name)
		wantDiscreet(t, err, "must name an environment variable")
	}
}
