package design

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"seglift/base/problem"
)

const (
	head     = "name: spring\nsend_at: 2026-03-02T09:00:00Z\nwindow: 14d\nmargin: 40\nextra_cost: 0.30\n"
	segments = "segments:\n  - {name: s1, baseline: 0.05, expected_lift: 0.011}\n"
	minimal  = head + segments
)

func mustParse(t testing.TB, text string) *Plan {
	t.Helper()
	p, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func edited(old, replacement string) string { return strings.Replace(minimal, old, replacement, 1) }

// A failure here means that every fingerprint that users have stored would stop verifying.
func TestCanonicalFormNeverChanges(t *testing.T) {
	p := mustParse(t, minimal)
	want := `{"version":1,"name":"spring","metric":"conversion","event":"purchase","send_at":"2026-03-02T09:00:00Z",` +
		`"window":"14d","time_zone":"UTC","alpha":0.05,"power":0.8,"currency":"USD","margin":40,"spend_spread":1,` +
		`"extra_cost":0.3,"planned_sends":1,"arms":{"tailored":45,"generic":45,"holdout":10},"generic_campaign":"generic",` +
		`"guardrails":[{"event":"unsubscribe","tolerance":0},{"event":"complaint","tolerance":0}],"household_size":2,` +
		`"household_correlation":0.3,"waves":{"count":1},"segments":[{"name":"s1","baseline":0.05,"expected_lift":0.011}]}`
	if diff := cmp.Diff(want, string(p.Canonical())); diff != "" {
		t.Error(diff)
	}
	full, err := Load("testdata/every-field.yaml")
	if err != nil {
		t.Fatal(err)
	}
	if got, want := full.Fingerprint("digest"), "f8044ece71dbf7383d73a8cb612959b54bac07a7a50be61e3e6fa5a371e3aec5"; got != want {
		t.Errorf("fingerprint %s, want %s", got, want)
	}
	if full.Fingerprint("digest") == full.Fingerprint("other segments") {
		t.Error("the fingerprint ignores the segments")
	}
	if diff := cmp.Diff(full, mustParse(t, string(full.Canonical()))); diff != "" {
		t.Errorf("the canonical form does not read back:\n%s", diff)
	}
}

func TestOnePlanTypedManyWays(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(minimal)
	if err != nil {
		t.Fatal(err)
	}
	const compact = `{"name":"\u0073pring","send_at":"2026-03-02T10:00:00+01:00","window":"14d","margin":4e1,"extra_cost":0.3,` +
		`"alpha":null,"segments":[{"name":"s1","baseline":5e-2,"expected_lift":0.011}]}`
	want := mustParse(t, minimal).Fingerprint("")
	for name, text := range map[string]string{
		"compact JSON":     compact,
		"JSON with tabs":   strings.NewReplacer("{", "{\n\t", `,"`, ",\n\t\t\"", `":`, `": `).Replace(compact),
		"Notepad":          "\ufeff" + strings.ReplaceAll(minimal, "\n", "\r\n"),
		"UTF-16":           utf16,
		"comments":         "# spring\n---\n" + edited("14d", "14d # two weeks") + "# end\n",
		"percent signs":    edited("baseline: 0.05, expected_lift: 0.011", "baseline: 5%, expected_lift: 1.1 %"),
		"weeks":            edited("14d", "2 Weeks"),
		"no offset":        edited("2026-03-02T09:00:00Z", "2026-03-02 09:00"),
		"quoted number":    edited("40", `"40"`),
		"defaults spelled": minimal + "metric: Conversion\ncurrency: usd\nadjust: no\nwaves: 1\nguardrails: [unsubscribe, complaint]\n",
	} {
		t.Run(name, func(t *testing.T) {
			if p := mustParse(t, text); p.Fingerprint("") != want {
				t.Errorf("read as %s", p.Canonical())
			}
		})
	}
}

func TestGivenArmsAndGuardrailsReplaceTheDefaults(t *testing.T) {
	p := mustParse(t, minimal+"arms: {tailored: 1, generic: 1}\nguardrails: []\n")
	p = mustParse(t, string(p.Canonical()))
	if !maps.Equal(p.Arms.all(), map[Action]float64{Tailored: 1, Generic: 1}) || len(p.Guardrails) != 0 {
		t.Errorf("arms %+v, guardrails %v", p.Arms, p.Guardrails)
	}
}

func TestNamesStayAsTyped(t *testing.T) {
	for _, name := range []string{"007", "1.50", "true", "1e3"} {
		if got := mustParse(t, edited("s1", name)).Segments[0].Name; got != name {
			t.Errorf("%s became %s", name, got)
		}
	}
}

func TestAnyDraftReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		draft := Defaults()
		draft.Hypothesis = strings.TrimSpace(rapid.String().Draw(t, "hypothesis"))
		draft.Margin = rapid.Float64Range(-1e30, 1e30).Draw(t, "margin")
		draft.Guardrails = nil
		stored, err := json.Marshal(draft)
		if err != nil {
			t.Fatal(err)
		}
		var got Plan
		if err := json.Unmarshal(stored, &got); err != nil {
			t.Fatalf("%s: %v", stored, err)
		}
		if diff := cmp.Diff(draft.Clone(), &got); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestRefusals(t *testing.T) {
	const mismatched = head + "arms: {tailored: 1, generic: 1, mismatched: 1}\n"
	for _, c := range []struct{ text, field, message string }{
		{edited("0.05", "5"), "segments[0].baseline", "write 5% as 0.05"},
		{edited("0.011", "1.5"), "segments[0].expected_lift", "write 1.5% as 0.015"},
		{edited("0.011", "0.96"), "segments[0].expected_lift", "from 5% to 101%"},
		{edited("baseline", "basline"), "segments[0].basline", "did you mean baseline?"},
		{edited("expected_lift", "lift"), "segments[0].lift", "did you mean expected_lift?"},
		{edited("extra_cost", "ExtraCost"), "ExtraCost", "did you mean extra_cost?"},
		{minimal + "colour: red", "colour", "the fields here are"},
		{minimal + "arms: {tailored: 1, generic: 1, control: 1}", "arms.control", "tailored, generic, holdout and mismatched"},
		{minimal + "arms: {tailored: 1}", "arms.generic", "needs a share"},
		{minimal + "arms: {tailored: 0.45, generic: 0.45, holdout: 1000000}\n", "", "one scale"},
		{minimal + "arms: 50", "arms", "set of fields"},
		{minimal + "alpha: 0.95", "alpha", "0.05 is usual"},
		{minimal + "alpha: .nan", "alpha", "plain number"},
		{minimal + "power: 80", "power", "write 80% as 0.8"},
		{minimal + "offer_cost: 40", "offer_cost", "no lift could pay"},
		{minimal + "time_zone: Local", "time_zone", "not a time zone"},
		{minimal + "currency: euro", "currency", "EUR"},
		{minimal + "metric: profit", "margin_rate", "must be given"},
		{minimal + "margin_rate: 0.3", "margin_rate", "only by the profit metric"},
		{minimal + "metric: profit\nmargin_rate: 0.3\narms: {tailored: 1, generic: 2}", "arms.generic", "must equal"},
		{minimal + "waves: {count: 2, every: 7d}", "waves.every", "shorter than the window"},
		{minimal + "waves: 11", "waves.count", "between 1 and 10"},
		{minimal + "guardrails: [purchase]", "guardrails[0].event", "already the conversion"},
		{minimal + "untested: [s1]", "untested[0]", "also listed"},
		{minimal + "version: 2\nnew_field: 1", "version", "newer seglift"},
		{minimal + "  - {name: s1}", "segments[1].name", "twice"},
		{minimal + "  - {name: Generic}", "segments[1].campaign", "generic campaign's name"},
		{minimal + "  - {name: s2, per_arm: 10.5}", "segments[1].per_arm", "whole number"},
		{minimal + "  - {name: s2, per_arm: 12.000}", "segments[1].per_arm", "whole number"},
		{minimal + "  - {name: s2, per_arm: 17,340}", "segments[1].340", "a comma ends a value"},
		{minimal + "  - {name: s2, per_arm: 0}", "segments[1].per_arm", "cannot be 0"},
		{edited("0.011", "1.1pt"), "segments[0].expected_lift", "0.015 or 1.5%"},
		{minimal + "  - {name: s2, margin: 0}", "segments[1].margin", "above 0"},
		{mismatched + segments, "arms.mismatched", "second segment"},
		{mismatched + "segments: [{name: a}, {name: b, mismatched: c}]", "segments[1].mismatched", `no segment "c"`},
		{mismatched + "segments: [{name: a, mismatched: a}, {name: b, mismatched: a}]", "segments[0].mismatched", "own campaign"},
		{edited("14d", "14"), "window", "14d"},
		{edited("14d", "-3h"), "window", "above zero"},
		{edited("40", "40%"), "margin", "plain number"},
		{edited("0.30", "0,30"), "extra_cost", "no comma"},
		{edited("extra_cost: 0.30\n", ""), "extra_cost", "is required"},
		{edited("2026-03-02T09:00:00Z", "soon"), "send_at", "2026-03-02"},
		{head + "segments: s1", "segments", "must be a list"},
		{"", "", "found no plan"},
		{"customer_id,segment\n1,s1\n", "", "found no plan"},
		{"\xff\x00\xfe", "", "UTF-8"},
		{minimal + "margin: 50", "", "line 8"},
		{minimal + "---\n" + minimal, "", "one plan to a file"},
		{minimal + "a: &a [1]\nb: *a", "", "anchors"},
		{strings.Repeat("[", 10_000), "", "nested"},
		{strings.Repeat("- ", 10_000), "", "nested"},
		{strings.Repeat("-\n", 40_000), "", "more entries"},
		{strings.Repeat("k", 10_000) + ": [1]", "", "too long for a field's name"},
		{strings.Repeat(" ", MaxPlanBytes+1), "", "at most 512 KB"},
	} {
		_, err := Parse([]byte(c.text))
		all := problem.All(err)
		if len(all) == 0 || !strings.Contains(all[0].Message, c.message) || c.field != "" && (len(all) > 1 || all[0].Field != c.field) {
			t.Errorf("%.300q\n got: %v\nwant: %s: …%s…", c.text, err, c.field, c.message)
		}
	}
}

func TestLoadPlacesEveryFault(t *testing.T) {
	path := filepath.Join(t.TempDir(), "plan.yaml")
	if err := os.WriteFile(path, []byte(edited("0.05", "5")+"  - baseline: 0.1\npowr: 0.9\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := Load(path)
	for _, want := range []string{
		"plan.yaml, line 7: segments[0].baseline", "plan.yaml, line 8: segments[1].name", "plan.yaml, line 9: powr",
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestCheckSegments(t *testing.T) {
	p := mustParse(t, minimal+"untested: [s2]")
	if err := p.Protocol().CheckSegments([]string{"s2", "s1", "noise"}); err != nil {
		t.Error(err)
	}
	var fields []string
	for _, fault := range problem.All(p.Protocol().CheckSegments([]string{"S1", "s3"})) {
		fields = append(fields, fault.Field)
	}
	if diff := cmp.Diff([]string{"segments[0].name", "untested[0]", "segments"}, fields); diff != "" {
		t.Error(diff)
	}
}

func FuzzParse(f *testing.F) {
	full, err := os.ReadFile("testdata/every-field.yaml")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(full)
	f.Add([]byte(minimal))
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := Parse(data)
		if err != nil {
			if problem.KindOf(err) == problem.Internal {
				t.Fatalf("not a refusal: %v", err)
			}
			return
		}
		if again := mustParse(t, string(p.Canonical())); again.Fingerprint("") != p.Fingerprint("") {
			t.Fatalf("%s read back as %s", p.Canonical(), again.Canonical())
		}
	})
}
