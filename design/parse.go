package design

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"seglift/base/problem"
)

// Load reads and validates a plan file. Each fault names the file and the line.
func Load(path string) (*Plan, error) {
	data, err := readPlanFile(path)
	if err != nil {
		return nil, problem.Invalid.Errorf("cannot read the plan: %v", err)
	}
	d, err := decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	d.validate()
	var located []error
	for _, fault := range d.faults {
		located = append(located, fmt.Errorf("%s%s: %w", path, d.place(fault.Field), fault))
	}
	if len(located) > 0 {
		return nil, errors.Join(located...)
	}
	return &d.plan, nil
}

func readPlanFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, MaxPlanBytes+1))
}

// Parse reads a plan in YAML or JSON, applies the defaults and validates it.
// It reports all faults at once, each with its field: see [problem.All].
func Parse(data []byte) (*Plan, error) {
	d, err := decode(data)
	if err != nil {
		return nil, err
	}
	d.validate()
	return d.result()
}

// Decode is [Parse] for an unfinished draft: it refuses only what it cannot read.
func Decode(data []byte) (*Plan, error) {
	d, err := decode(data)
	if err != nil {
		return nil, err
	}
	return d.result()
}

func (d *decoder) result() (*Plan, error) {
	if err := d.err(); err != nil {
		return nil, err
	}
	return &d.plan, nil
}

// validate adds the plan's faults, apart from those that merely follow from a field that could not be read.
func (d *decoder) validate() {
	unread := slices.Clone(d.explained)
	found := d.plan.faults()
	_, given := d.lines["extra_cost"]
	found.require(given, "extra_cost", "is required: what tailoring adds to the cost of contacting one customer, which may be 0")
	_, given = d.lines["sends"]
	found.require(d.plan.Sends != 0 || !given, "sends", sendsRule)
	for i, s := range d.plan.Segments {
		_, given := d.lines[segmentField(i, "per_arm")]
		found.require(s.PerArm != 0 || !given, segmentField(i, "per_arm"),
			"cannot be 0; remove it to enrol the whole segment, or move the segment to untested")
	}
	for _, fault := range found {
		if !slices.ContainsFunc(unread, func(field string) bool { return within(fault.Field, field) }) {
			d.add(fault)
		}
	}
}

func within(field, parent string) bool {
	rest, ok := strings.CutPrefix(field, parent)
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// place returns ", line N" for a field, or for the nearest thing around it that was written down.
func (d *decoder) place(field string) string {
	for field != "" {
		if line, ok := d.lines[field]; ok {
			return fmt.Sprintf(", line %d", line)
		}
		field = field[:max(strings.LastIndexAny(field, ".["), 0)]
	}
	return ""
}
