package audit

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"seglift/analysis"
	"seglift/analysis/outcome"
	"seglift/base/human"
	"seglift/base/parallel"
	"seglift/base/problem"
	"seglift/base/progress"
	"seglift/design"
	"seglift/randomize"
	"seglift/table"
)

// Status is the result of one check.
type Status string

// Erased is as good as Intact, apart from the customers who were erased.
const (
	Intact     Status = "intact"
	Erased     Status = "erased"
	Altered    Status = "altered"
	NotChecked Status = "not_checked"
)

// Report is what verifying a bundle found.
type Report struct {
	// Intact says that no check found an alteration.
	Intact      bool    `json:"intact"`
	Fingerprint string  `json:"fingerprint"`
	Erased      int     `json:"erased"`
	Checks      []Check `json:"checks"`
}

// Check is one of files, fingerprint, amendments, segments, assignments, entries and readout. Only a triggered test has entries.
type Check struct {
	Name    string `json:"name"`
	Status  Status `json:"status"`
	Message string `json:"message"`
}

// verifier reads a bundle check by check. What could not be read stays nil, and the checks that need it are not made.
type verifier struct {
	files    fs.FS
	manifest manifest
	// noted is the fingerprint as the user noted it at registration, if they gave one.
	noted string

	plan        *design.Plan
	seal        *randomize.Seal
	amendments  []design.Amendment
	customers   *randomize.Customers
	assignments *randomize.Assignments
	entrants    []outcome.Entrant
	erased      int
}

// Verify recomputes a bundle's fingerprint, assignments and readout, and names what was altered.
// files is the archive or the folder it was unpacked into. fingerprint, unless empty, is the one
// that was noted at registration; without it, a bundle that was forged whole would pass.
func Verify(ctx context.Context, files fs.FS, fingerprint string) (*Report, error) {
	v := &verifier{files: files, noted: strings.ToLower(strings.TrimSpace(fingerprint))}
	if digest, err := hex.DecodeString(v.noted); v.noted != "" && (err != nil || len(digest) != sha256.Size) {
		return nil, problem.Invalid.Errorf("%.70q is not a fingerprint; copy all 64 of its digits and letters", fingerprint)
	}
	if err := v.readManifest(); err != nil {
		return nil, err
	}
	report := &Report{Intact: true, Fingerprint: v.manifest.Fingerprint}
	steps := []struct {
		name  string
		check func(context.Context) (Status, string, error)
	}{
		{"files", v.checkFiles}, {"fingerprint", v.checkFingerprint}, {"amendments", v.checkAmendments},
		{"segments", v.checkSegments}, {"assignments", v.checkAssignments}, {"entries", v.checkEntries}, {"readout", v.checkReadout},
	}
	for i, step := range steps {
		if step.name == "entries" && !v.isTriggered() {
			continue
		}
		progress.Report(ctx, "Verifying", float64(i)/float64(len(steps)))
		status, message, err := step.check(progress.Listen(ctx, nil))
		if problem.KindOf(err) == problem.Invalid { // we wrote nothing that we would refuse
			status, message = Altered, strings.ReplaceAll(err.Error(), "\n", "; ")
		} else if err != nil {
			return nil, err
		}
		report.Checks = append(report.Checks, Check{step.name, status, message})
		report.Intact = report.Intact && status != Altered
	}
	report.Erased = v.erased
	return report, nil
}

func (v *verifier) readManifest() (err error) {
	// Unpacking and zipping again tends to put the files in a folder.
	if nested, _ := fs.Glob(v.files, "*/"+manifestFile); len(nested) == 1 && !v.has(manifestFile) {
		if v.files, err = fs.Sub(v.files, path.Dir(nested[0])); err != nil {
			return err
		}
	}
	const remedy = "give the audit bundle as it was downloaded"
	v.manifest.Method = design.FirstMethod // unless the manifest names one
	if err := readJSON(v.files, manifestFile, &v.manifest); err != nil {
		return fmt.Errorf("%w; %s", err, remedy)
	}
	switch {
	case v.manifest.Version > formatVersion || v.manifest.Method > design.LatestMethod:
		return problem.Invalid.Errorf("this bundle was written by a newer seglift; upgrade to verify it")
	case v.manifest.Version < 1 || !v.manifest.Method.Known() || len(v.manifest.Files) > 20:
		return problem.Invalid.Errorf("%s is not that of an audit bundle; %s", manifestFile, remedy)
	}
	return nil
}

func (v *verifier) isTriggered() bool { return v.plan != nil && v.plan.Trigger != nil }

func (v *verifier) has(name string) bool {
	_, err := fs.Stat(v.files, name)
	return err == nil
}

const needsEarlier = "what it needs could not be read"

func (v *verifier) checkFiles(ctx context.Context) (Status, string, error) {
	listed := v.manifest.Files
	findings := make([]string, len(listed))
	err := parallel.Each(ctx, len(listed), func(i int) error {
		findings[i] = v.compareChecksum(listed[i])
		return nil
	})
	findings = slices.DeleteFunc(findings, func(finding string) bool { return finding == "" })
	if len(findings) > 0 {
		return Altered, strings.Join(findings, "; "), err
	}
	return Intact, human.Quantity(len(listed), "file") + " match their checksums", err
}

func (v *verifier) compareChecksum(want checksum) string {
	file, err := open(v.files, want.Name)
	if err != nil {
		return err.Error()
	}
	defer file.Close()
	sum := sha256.New()
	if _, err := io.Copy(sum, io.LimitReader(file, table.MaxBytes)); err != nil || hex.EncodeToString(sum.Sum(nil)) != want.SHA256 {
		return want.Name + " is not as it was written"
	}
	return ""
}

func (v *verifier) checkFingerprint(context.Context) (Status, string, error) {
	var seal randomize.Seal
	if err := readJSON(v.files, sealFile, &seal); err != nil {
		return "", "", err
	}
	v.seal = &seal
	var plan design.Plan
	if err := readJSON(v.files, planFile, &plan); err != nil {
		return "", "", err
	}
	if err := plan.Validate(); err != nil {
		return "", "", fmt.Errorf("%s: %w", planFile, err)
	}
	v.plan = &plan

	switch found := plan.Fingerprint(seal.Digest()); {
	case found != v.manifest.Fingerprint:
		return Altered, fmt.Sprintf("%s or %s is not what was registered: they give the fingerprint %s", planFile, sealFile, found), nil
	case v.noted != "" && found != v.noted:
		return Altered, "the bundle's fingerprint is not the one given, so this is another plan, or other segments", nil
	}
	return Intact, fmt.Sprintf("the plan of %q and the seal of its segments give the registered fingerprint", plan.Name), nil
}

func (v *verifier) checkAmendments(context.Context) (Status, string, error) {
	if err := readJSON(v.files, amendmentsFile, &v.amendments); err != nil || v.plan == nil {
		return NotChecked, needsEarlier, err
	}
	for i, amendment := range v.amendments {
		if before := v.plan.Amended(v.amendments[:i]).SendAt; !amendment.From.Equal(before) {
			return Altered, fmt.Sprintf("amendment %d moves the send from %s, but it was then at %s",
				i+1, human.Time(amendment.From), human.Time(before.UTC())), nil
		}
	}
	if len(v.amendments) == 0 {
		return Intact, "there are none", nil
	}
	return Intact, "the send time follows from the plan and " + human.Quantity(len(v.amendments), "amendment"), nil
}

func (v *verifier) checkSegments(ctx context.Context) (Status, string, error) {
	c, err := readCustomers(ctx, v.files)
	if err != nil || v.seal == nil {
		return NotChecked, needsEarlier, err
	}
	v.customers = &c
	found, err := randomize.NewSeal(ctx, c)
	if err != nil {
		return "", "", err
	}
	holdsErased := make([]bool, len(found.IDBlocks))
	for row := range c.Labels {
		if c.IDs.At(row) == "" {
			holdsErased[row/randomize.SealBlockRows] = true
			v.erased++
		}
	}
	if found.Memberships != v.seal.Memberships || len(found.IDBlocks) != len(v.seal.IDBlocks) {
		return Altered, segmentsFile + " does not have the segments that were frozen: a customer was moved, added or removed", nil
	}
	unchecked := -v.erased
	for block, digest := range found.IDBlocks {
		first, last := block*randomize.SealBlockRows+1, min((block+1)*randomize.SealBlockRows, len(c.Labels))
		if holdsErased[block] {
			unchecked += last - first + 1
		} else if digest != v.seal.IDBlocks[block] {
			return Altered, fmt.Sprintf("a customer id in rows %d to %d of %s is not the one that was frozen", first, last, segmentsFile), nil
		}
	}
	if v.erased > 0 {
		return Erased, fmt.Sprintf("%s erased; "+
			"all segments are as frozen, and so are the ids, apart from %s sealed together with the erased, which cannot be checked",
			human.Quantity(v.erased, "customer"), human.Count(unchecked)), nil
	}
	return Intact, human.Quantity(len(c.Labels), "customer") + " are in the segments that were frozen", nil
}

func (v *verifier) checkAssignments(ctx context.Context) (Status, string, error) {
	if v.plan == nil || v.customers == nil {
		return NotChecked, needsEarlier, nil
	}
	var err error
	if v.assignments, err = readAssignments(ctx, v.files, v.plan.Protocol(), *v.customers); err != nil {
		return "", "", err
	}
	if v.manifest.Imported {
		return NotChecked, "the test was randomized elsewhere, so there is no seed to recompute them from", nil
	}
	again, err := randomize.Resplit(ctx, v.plan.Protocol(), *v.customers, v.manifest.Seed, v.assignments)
	if err != nil {
		return "", "", err
	}
	if finding := v.compareAssignments(again); finding != "" {
		return Altered, finding, nil
	}
	if v.erased > 0 {
		return Erased, "the erased keep their recorded places, and everyone else's follows from the seed", nil
	}
	return Intact, "every customer's arm follows from the seed", nil
}

func (v *verifier) checkReadout(ctx context.Context) (Status, string, error) {
	if !v.has(readoutFile) {
		return NotChecked, "the bundle has none; it is added when the test is closed", nil
	}
	var stored json.RawMessage
	if err := readJSON(v.files, readoutFile, &stored); err != nil || v.assignments == nil || v.isTriggered() && v.entrants == nil {
		return NotChecked, needsEarlier, err
	}
	var conditions analysis.Conditions // a readout has them among its own keys
	if err := readJSON(v.files, readoutFile, &conditions); err != nil {
		return "", "", err
	}
	plan := v.plan.Amended(v.amendments).Protocol().WithMethod(v.manifest.Method)
	enrolment := analysed(plan, *v.customers, v.assignments, v.entrants)
	outcomes, err := readOutcomes(ctx, v.files, plan, enrolment.IDs)
	if err != nil {
		return "", "", err
	}
	conditions.Fingerprint, conditions.Amendments = v.manifest.Fingerprint, v.amendments
	conditions.Retrospective = v.plan.Retrospective(v.manifest.RegisteredAt, v.manifest.Imported, v.amendments)
	again, err := analysis.Analyze(ctx, plan, enrolment, outcomes, conditions)
	if err != nil {
		return "", "", err
	}
	differences, err := compareReadouts(stored, again)
	if len(differences) > 0 {
		return Altered, readoutFile + " does not follow from the rest: " + firstFew(differences, len(differences)), err
	}
	return Intact, "every figure and verdict follows from the plan, the assignments and the outcomes", err
}
