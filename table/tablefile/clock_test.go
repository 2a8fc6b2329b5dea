package tablefile

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"seglift/table/notation"
)

// lastTime reads the last row's time from the named column, in a file whose zone is an hour ahead of UTC.
func lastTime(t *testing.T, content, column string) string {
	t.Helper()
	f := must(OpenReader(strings.NewReader(content), "log.csv", Options{TimeZone: "Europe/Paris"}))
	defer f.Close()
	field := f.JoinClock(f.Find(column))
	times, err := Scan(t.Context(), f, []*Field{field}, func(b *Block) (notation.Time, error) { return b.Time(field, b.Len()-1) })
	if err != nil {
		return err.Error()
	}
	got := []string{times[0].Time().Format(time.DateTime)}
	for _, w := range f.warnings {
		got = append(got, w.Code)
	}
	return strings.Join(got, " ")
}

func TestADateAndATimeApartAreReadTogether(t *testing.T) {
	type row struct {
		Date int32 `parquet:"date,date"`
		Time int32 `parquet:"time,time(millisecond)"`
	}
	var stored bytes.Buffer
	must(0, parquet.Write(&stored, []row{{20514, 52_200_000}}))
	const afternoon, midnight = "2026-03-02 13:30:00", "2026-03-01 23:00:00"
	for _, c := range []struct{ content, column, want string }{
		{"Date,Time\n2026-03-02,14:30", "date", afternoon},
		{"Date,Time\n2026-03-02,14:30", "time", afternoon},
		{"Time,Order Time,Order Date\n1,2:30:00 PM,2 Mar 2026", "order_date", afternoon},
		{"InvoiceDate,Time\n2026-03-02 00:00:00,14:30", "InvoiceDate", afternoon},
		{"date,time\n46083,0.604166666667", "date", afternoon},
		{"date,time\n2026-03-02,1899-12-30 14:30:00", "date", afternoon},
		{"date,time\n2026-03-02,2026-03-02 14:30:00", "date", afternoon},
		{"date,time\n2026-03-02 14:30,09:00", "date", afternoon},
		{"timestamp,time\n1772458200,12", "timestamp", afternoon},
		{"Date (UTC),Time (UTC)\n2026-03-02,13:30", "Date (UTC)", afternoon},
		{"Date,Time,TimeZone\n2026-03-02,05:30:00,PST", "date", afternoon},
		{"Date,Time,Time Zone\n2026-03-02,22:30:00,Asia/Tokyo", "date", afternoon},
		{"Date,Time,Time Zone\n2026-03-02,08:30:00,Eastern Time (US & Canada)", "date", afternoon},
		{"Datum;Uhrzeit\n02.03.2026;14:30", "datum", afternoon},
		{"Time Zone,Date,Time\nAsia/Tokyo,2026-03-02,14:30", "date", afternoon},
		{stored.String(), "date", afternoon},
		{"date,time\n2026-03-01,14:30\n2026-03-02,", "date", midnight},
		{"date,time\n2026-03-02,Lunch", "date", midnight + " unread_clock"},
		{"date,time\n2026-03-01,14:30\n2026-03-02,25:00", "date", `log.csv, line 3, column "time": "25:00" ` +
			notation.NotAClock.Reason.Error()},
	} {
		if got := lastTime(t, c.content, c.column); got != c.want {
			t.Errorf("%.60q: got %s, want %s", c.content, got, c.want)
		}
	}
}

func TestMidnightInEveryRowIsADate(t *testing.T) {
	const days = "date\n2026-03-01 00:00:00\n2026-03-02 00:00:00\n2026-03-03 00:00:00\n"
	for content, want := range map[string]bool{
		days: true, days + "2026-03-04 00:00:01\n": false, "date\n2026-03-01 00:00:00\n": false,
		strings.ReplaceAll(days, ":00\n", ":00Z\n"): false,
	} {
		f := must(OpenReader(strings.NewReader(content), "log.csv", Options{}))
		field := f.JoinClock(f.Fields[0])
		top := f.Top(field)
		times := make([]notation.Time, top.Len())
		if top.Times(field, times); times[0].DateOnly != want {
			t.Errorf("%q: got %+v", content, times[0])
		}
		must(0, f.Close())
	}
}
