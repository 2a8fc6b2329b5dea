package audit

import (
	"archive/zip"
	"bytes"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"seglift/analysis"
	"seglift/analysis/outcome"
	"seglift/design"
	"seglift/randomize"
	"seglift/table"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// closedTest has households, waves, exclusions, an untested segment, an amendment, covariates and awkward names.
func closedTest(t testing.TB, customers int) *Bundle {
	p := must(design.Parse([]byte(`
name: spring
send_at: 2026-03-02 09:00
time_zone: Europe/Paris
window: 14d
margin: 40
extra_cost: 0.30
household: home
adjust: true
waves: 2
segments: [{name: "=top, \"5%\"", baseline: 0.2}, {name: NA, baseline: 0.2, per_arm: 200}]`)))
	c := randomize.Customers{
		IDs: table.StringsOf("+15551234567", "=cmd()", "007", "NA", "'quoted"), Households: &table.Strings{},
		Names: []string{"NA", `=top, "5%"`, "noise"}, Suppressed: make([]bool, customers), OtherTest: make([]bool, customers),
	}
	for row := range customers {
		if row >= 5 {
			c.IDs.Append(fmt.Sprint("c", row))
		}
		c.Labels = append(c.Labels, int32(row%7/3))
		c.Households.Append([]string{fmt.Sprint("h", row/2), ""}[row%5/4])
		c.Suppressed[row], c.OtherTest[row] = row%97 == 96, row%101 == 100
	}
	b := &Bundle{Method: design.LatestMethod, Seed: "k7", RegisteredAt: p.SendAt.Add(-time.Hour), Customers: c,
		Seal: must(randomize.NewSeal(t.Context(), c))}
	b.Assignments = must(randomize.Split(t.Context(), p.Protocol(), c, b.Seed))
	b.Plan = p.WithSizes(b.Assignments.Eligible())
	b.Fingerprint = b.Plan.Fingerprint(b.Seal.Digest())
	b.Amendments = []design.Amendment{must(p.Amend(p.SendAt.AddDate(0, 0, 1), "late creative", b.RegisteredAt, time.Time{}))}

	random, o := rand.New(rand.NewPCG(1, 2)), &outcome.Outcomes{Guardrails: make([][]bool, 2)}
	for range customers {
		bought, before := random.Float64() < 0.2, random.Float64() < 0.2
		o.Converted, o.PreConverted = append(o.Converted, bought), append(o.PreConverted, before)
		o.Guardrails[0] = append(o.Guardrails[0], random.Float64() < 0.01)
		o.Revenue = append(o.Revenue, 0)
		if bought {
			o.Revenue[len(o.Revenue)-1] = 100 * random.ExpFloat64()
		}
	}
	amended := b.Plan.Amended(b.Amendments)
	b.Outcomes = o
	b.Readout = must(analysis.Analyze(t.Context(), amended.Protocol(), outcome.NewEnrolment(amended.Protocol(), c, b.Assignments), o,
		analysis.Conditions{Now: amended.Period().End, Fingerprint: b.Fingerprint, Amendments: b.Amendments, Revision: 1}))
	return b
}

func zipped(t testing.TB, b *Bundle) []byte {
	var archive bytes.Buffer
	if err := Write(&archive, b); err != nil {
		t.Fatal(err)
	}
	return archive.Bytes()
}

func unpacked(t testing.TB, b *Bundle) fstest.MapFS {
	data := zipped(t, b)
	archive, files := must(zip.NewReader(bytes.NewReader(data), int64(len(data)))), fstest.MapFS{}
	for _, file := range archive.File {
		files[file.Name] = &fstest.MapFile{Data: must(fs.ReadFile(archive, file.Name))}
	}
	return files
}

// verified returns the report with a line for each check that is not intact.
func verified(t testing.TB, files fs.FS, fingerprint string) (*Report, string) {
	report := must(Verify(t.Context(), files, fingerprint))
	var lines []string
	for _, check := range report.Checks {
		if check.Status != Intact {
			lines = append(lines, fmt.Sprintf("%s %s: %s", check.Name, check.Status, check.Message))
		}
	}
	return report, strings.Join(lines, "\n")
}

func TestAnUntouchedBundleIsIntact(t *testing.T) {
	b := closedTest(t, 3000)
	inFolder := fstest.MapFS{}
	for name, file := range unpacked(t, b) {
		inFolder["spring/"+name] = file
	}
	if report, findings := verified(t, inFolder, b.Fingerprint); !report.Intact || findings != "" {
		t.Error(findings)
	}
	if report, _ := verified(t, inFolder, strings.Repeat("0", 64)); report.Intact {
		t.Error("verified under another fingerprint")
	}
	b.Outcomes, b.Readout = nil, nil
	if report, findings := verified(t, unpacked(t, b), ""); !report.Intact || !strings.HasPrefix(findings, "readout not_checked") {
		t.Error(findings)
	}
}

func TestAlterationsAreNamed(t *testing.T) {
	b := closedTest(t, 3000)
	for _, c := range []struct{ file, pattern, replacement, want string }{
		{planFile, `"margin": 40`, `"margin": 45`, "fingerprint altered: plan.json or seal.json"},
		{planFile, `"alpha": 0.05`, `"alpha": 5`, "fingerprint altered: plan.json: alpha"},
		{manifestFile, `"k7"`, `"k8"`, "assignments altered: .* the seed"},
		{manifestFile, `"imported": false`, `"imported": true`, "readout altered: .*retrospective"},
		{manifestFile, `"method": \d+`, `"method": 1`, "readout altered: .*method is"},
		{amendmentsFile, `"from": "2026-03-02`, `"from": "2026-03-01`, "amendments altered: amendment 1"},
		{amendmentsFile, `(?s)\[.*\]`, `[]`, "readout altered: .*amendments"},
		{segmentsFile, `,c2000,`, `,c2000x,`, "segments altered: a customer id in rows 1025 to 2048"},
		{segmentsFile, `,c7,NA,`, `,c7,noise,`, "segments altered: .*was moved"},
		{segmentsFile, `(?m)^8,c7,.*\n`, ``, "segments altered: .*should be row 8"},
		{segmentsFile, `,c7,NA,,`, `,c7,NA,suppressed,`, `assignments altered: .*"c7" \(row 8\) is .*, where the seed gives suppressed`},
		{segmentsFile, `,c8,NA,,h4`, `,c8,NA,,h3`, `assignments altered: .*"c8" \(row 9\) is in another household`},
		{assignmentsFile, `,tailored,1,`, `,generic,1,`, "assignments altered: " +
			"customer .* is generic in wave 1, where the seed gives tailored in wave 1\n"},
		{assignmentsFile, `,tailored,1,`, `,tailored,9,`, "assignments altered: .*that the plan lacks"},
		{assignmentsFile, `,c9,`, `,c90,`, `assignments altered: row 10 is customer "c90"`},
		{outcomesFile, `,c10,0,`, `,c10,1,`, "readout altered: readout.json does not follow"},
		{readoutFile, `"verdict": "\w+"`, `"verdict": "roll_out"`, `readout altered: .*pooled.verdict is "roll_out", not`},
		{readoutFile, `(?s).*`, `{`, "readout altered: readout.json cannot be read"},
	} {
		files := unpacked(t, b)
		data := files[c.file].Data
		at := regexp.MustCompile(c.pattern).FindIndex(data)
		if at == nil {
			t.Fatalf("%s has no %s", c.file, c.pattern)
		}
		files[c.file].Data = []byte(string(data[:at[0]]) + c.replacement + string(data[at[1]:]))
		report, findings := verified(t, files, "")
		named := c.file == manifestFile || strings.Contains(findings, c.file+" is not as it was written")
		if report.Intact || !named || !regexp.MustCompile(c.want).MatchString(findings) {
			t.Errorf("%s with %s:\n%s\nwant %s", c.file, c.replacement, findings, c.want)
		}
	}
}

func TestAnUnknownMethodIsNoAlteration(t *testing.T) {
	b := closedTest(t, 1500)
	b.Method = design.LatestMethod + 1
	if _, err := Verify(t.Context(), unpacked(t, b), ""); err == nil || !strings.Contains(err.Error(), "newer seglift") {
		t.Error(err)
	}
}

func TestAnyMissingFileIsNamed(t *testing.T) {
	b := closedTest(t, 3000)
	for _, part := range b.parts() {
		files := unpacked(t, b)
		delete(files, part.name)
		if report, findings := verified(t, files, ""); report.Intact || !strings.Contains(findings, part.name+" is missing") {
			t.Error(findings)
		}
	}
}

func TestErasureIsNoAlteration(t *testing.T) {
	b := closedTest(t, 3000)
	ids, households := &table.Strings{}, &table.Strings{}
	for row := range b.Customers.Labels {
		if row == 10 || row == 13 || row == 96 { // a household's lead, a member, and one who was suppressed
			ids.Append("")
			households.Append("")
		} else {
			ids.Append(b.Customers.IDs.At(row))
			households.Append(b.Customers.Households.At(row))
		}
	}
	b.Customers.IDs, b.Customers.Households = ids, households
	report, findings := verified(t, unpacked(t, b), b.Fingerprint)
	if !report.Intact || report.Erased != 3 || !strings.HasPrefix(findings, "segments erased: 3 customers erased") {
		t.Error(findings)
	}
	b.Assignments.Placements[11+30] = randomize.Place((b.Assignments.Placements[11+30].Arm()+1)%2, 0)
	if report, _ := verified(t, unpacked(t, b), ""); report.Intact {
		t.Error("an erasure hid an alteration")
	}
}

var writeFixture = flag.Bool("write-fixture", false, "write the stored bundle of a new format version, when it is released")

// Bundles that users keep must verify in every later version.
func TestStoredBundlesStillVerify(t *testing.T) {
	const stored = "../../testdata/bundles/version-%d.zip"
	if *writeFixture {
		if err := os.WriteFile(fmt.Sprintf(stored, formatVersion), zipped(t, closedTest(t, 1500)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	paths := must(filepath.Glob("../../testdata/bundles/*.zip"))
	if len(paths) == 0 {
		t.Fatal("there are no stored bundles")
	}
	for _, path := range paths {
		archive := must(zip.OpenReader(path))
		if _, findings := verified(t, archive, ""); findings != "" {
			t.Errorf("%s: %s", path, findings)
		}
		archive.Close()
	}
}

func BenchmarkMillionCustomers(b *testing.B) {
	bundle := closedTest(b, 1_000_000)
	data := zipped(b, bundle)
	b.Run("write", func(b *testing.B) {
		for b.Loop() {
			zipped(b, bundle)
		}
	})
	b.Run("verify", func(b *testing.B) {
		for b.Loop() {
			if _, findings := verified(b, must(zip.NewReader(bytes.NewReader(data), int64(len(data)))), ""); findings != "" {
				b.Fatal(findings)
			}
		}
	})
}
