package notation

import (
	"fmt"
	"slices"
	"testing"
	"time"
	_ "time/tzdata"

	"pgregory.net/rapid"
)

func TestTimeSpellings(t *testing.T) {
	newYork := must(time.LoadLocation("America/New_York"))
	const day, morning = "2026-03-22T04:00:00Z", "2026-03-22T13:05:00Z"
	for cell, want := range map[string]string{
		"2026-03-22": day, "2026/3/22": day, "22.03.2026": day, "3/22/26": day, "22-Mar-26": day, "22MAR2026": day, "March 22nd, 2026": day,
		"Sunday, 22 March 2026": day, "20260322": day, "46103": day, "2026-01-22": "2026-01-22T05:00:00Z",
		"2026-03-22 09:05": morning, "2026-03-22T13:05:00Z": morning, "2026-03-22t13:05:00z": morning, "2026-03-22T09:05:00": morning, "2026-03-22 09:05:00 -0400": morning,
		"2026-03-22T18:35:00+05:30": morning, "2026-03-22 13:05:00+00": morning, "2026-03-22 13:05:00.000000 UTC": morning,
		"3/22/2026 9:05 AM": morning, "Mar 22, 2026 at 9:05\u202fam": morning, "Sun, 22 Mar 2026 13:05:00 GMT": morning,
		"22/03/2026 06:05 PDT": morning, "2026-03-22 14:05:00 +0100 CET": morning, "46103.378472222": morning, "1774184700": morning, "1774184700000": morning,
		"Sun Mar 22 2026 14:05:00 GMT+0100 (Central European Standard Time)": morning,
		"3/22/2026 12:00 AM": day, "3/22/2026 12:30 PM": "2026-03-22T16:30:00Z", "2026-03-22T13:05:00.123456789Z": "2026-03-22T13:05:00.123456Z",
		"20260322T130500Z": morning, "20260322T0905": morning, "20260322T140500+0100": morning, "20260322T130500.000Z": morning, "20260332T130500Z": "",
		"2026-03-22 14:05:00.000 Europe/Paris": morning, "2026-03-22 06:05 America/Los_Angeles": morning, "2026-03-22 09:05 Mars/Olympus": "",
		"2026-03-22T14:05+01:00[Europe/Paris]": morning, "2026-03-22 14:05:00 +01:00 Europe/Paris": morning, "2026-03-22T13:05Z[UTC]": morning,
		"2026-03-08 02:30": "2026-03-08T07:30:00Z", "46089.104166667": "2026-03-08T07:30:00Z", // the clocks skip this time
		"2026-02-29": "", "2026-13-01": "", "2026-03-22 25:00": "", "2026-03-22 09:05 CST": "", "22/03": "", "1.2.3": "", "2026-03-22 later": "", "12": "", "": "",
	} {
		got := ""
		if read, why := ReadTime(cell, StyleOf(slices.Values([]string{cell})), newYork); why == nil {
			got = read.Time().Format(time.RFC3339Nano)
		}
		if got != want {
			t.Errorf("%q: got %s, want %s", cell, got, want)
		}
	}
}

func TestParseTime(t *testing.T) {
	for text, want := range map[string]Time{
		"1970-01-02":           {Micros: 86400e6, DateOnly: true},
		"1/13/1970":            {Micros: 12 * 86400e6, DateOnly: true},
		"1970-01-01 00:01":     {Micros: 60e6, NoOffset: true},
		"1970-01-01T00:01:00Z": {Micros: 60e6},
	} {
		if got, err := ParseTime(text, time.UTC); err != nil || got != want {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"03/04/2026", "soon", ""} {
		if _, err := ParseTime(text, time.UTC); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

// sharedReader carries the months of one cell over to the next, as it does in a file.
var sharedReader ISOReader

func checkTime(t interface{ Fatalf(string, ...any) }, cell string) {
	general, err := ParseTime(cell, time.UTC)
	if fast, ok := sharedReader.Parse(cell); ok && (err != nil || general != fast) {
		t.Fatalf("%q: the fast path gives %v, and the general one %v, %v", cell, fast, general, err)
	}
	if want, notRFC := time.Parse(time.RFC3339, cell); notRFC == nil && err == nil && want.UnixMicro() != general.Micros {
		t.Fatalf("%q: got %v, want %v", cell, general.Time(), want)
	}
}

func TestTimesAgreeWithTheLibrary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		instant := time.Unix(rapid.Int64Range(-6e10, 2e11).Draw(t, "seconds"), 0).UTC()
		layout := rapid.SampledFrom([]string{time.RFC3339, time.DateOnly, time.DateTime, "2006-01-02T15:04:05.000Z07:00", "2006-01-02 15:04:05 -0700"}).Draw(t, "layout")
		cell := []byte(instant.In(time.FixedZone("", 1800*rapid.IntRange(-24, 28).Draw(t, "offset"))).Format(layout))
		want, _ := time.Parse(layout, string(cell))
		if got, why := ReadTime(string(cell), knownStyle{}, time.UTC); why != nil || got.Micros != want.UnixMicro() {
			t.Fatalf("%s: got %v", cell, got)
		}
		cell[rapid.IntRange(0, len(cell)-1).Draw(t, "at")] = rapid.SampledFrom([]byte("0139:/-T \xb0")).Draw(t, "byte")
		checkTime(t, string(cell))
	})
}

func TestTheFastPathKnowsEachMonthsLength(t *testing.T) {
	var reader ISOReader
	for _, year := range []int{1600, 1900, 1969, 1970, 2000, 2023, 2024, 2100, 9999} {
		for month := range 14 {
			for day := range 100 {
				cell := fmt.Sprintf("%d-%02d-%02dT23:59:59-05:45", year, month, day)
				want, err := time.Parse(time.RFC3339, cell)
				if got, ok := reader.Parse(cell); ok != (err == nil) || ok && got.Micros != want.UnixMicro() {
					t.Fatalf("%s: got %v, %t, want %v, %v", cell, got.Time(), ok, want, err)
				}
			}
		}
	}
}

func FuzzTime(f *testing.F) {
	for _, seed := range []string{"2024-02-29T09:00:00Z", "2026-03-02 23:59:59", "2026-03-02T09:00:00.5-04:00", "Mon, 2 Mar 26 9:00 PM EST"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, cell string) { checkTime(t, cell) })
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
