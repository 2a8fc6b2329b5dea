// Package audit writes everything that a test's result rests on into one archive of plain
// files, and verifies such a bundle offline by recomputing that result.
package audit

import (
	"archive/zip"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io"
	"time"

	"github.com/klauspost/compress/flate"

	"seglift/analysis"
	"seglift/analysis/outcome"
	"seglift/design"
	"seglift/randomize"
	"seglift/table"
)

// Bundle is a registered test.
type Bundle struct {
	// Plan is as it was registered, with its sizes and before any amendment.
	Plan         *design.Plan
	Amendments   []design.Amendment
	Method       design.Method
	Fingerprint  string
	Seed         string
	RegisteredAt time.Time
	// Imported marks a test that was randomized elsewhere, and so has no seed.
	Imported bool
	Seal     randomize.Seal

	// Customers are as they stand now: an erased customer keeps their row, with a blank id and household.
	// Exclusions are taken from the placements.
	Customers   randomize.Customers
	Assignments *randomize.Assignments
	// Entrants are those of a triggered test.
	Entrants []outcome.Entrant

	// Readout is the stored one, and Outcomes are what it was computed from. Both are nil until the test is closed.
	Outcomes *outcome.Outcomes
	Readout  *analysis.Readout
}

// Version 2 added the method, which a seglift that knows only version 1 would report as an alteration.
const formatVersion = 2

const (
	manifestFile    = "manifest.json"
	planFile        = "plan.json"
	amendmentsFile  = "amendments.json"
	sealFile        = "seal.json"
	segmentsFile    = "segments.csv"
	assignmentsFile = "assignments.csv"
	outcomesFile    = "outcomes.csv"
	eventLogFile    = "event-log.json"
	readoutFile     = "readout.json"
)

type manifest struct {
	Version      int           `json:"seglift_bundle"`
	Method       design.Method `json:"method"`
	Fingerprint  string        `json:"fingerprint"`
	Seed         string        `json:"seed"`
	RegisteredAt time.Time     `json:"registered_at"`
	Imported     bool          `json:"imported"`
	Files        []checksum    `json:"files"`
}

type checksum struct {
	Name   string `json:"name"`
	SHA256 string `json:"sha256"`
}

// Write streams the bundle as a zip archive.
func Write(w io.Writer, b *Bundle) error {
	archive := zip.NewWriter(w)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
	m := manifest{
		Version: formatVersion, Method: b.Method, Fingerprint: b.Fingerprint, Seed: b.Seed, RegisteredAt: b.RegisteredAt, Imported: b.Imported,
	}
	// The manifest is last, and is encoded once the others' checksums are in it.
	for _, part := range append(b.parts(), part{manifestFile, asJSON(&m)}) {
		file, err := archive.CreateHeader(&zip.FileHeader{Name: part.name, Method: zip.Deflate, Modified: b.RegisteredAt})
		if err != nil {
			return err
		}
		sum := sha256.New()
		if err := part.write(io.MultiWriter(file, sum)); err != nil {
			return err
		}
		m.Files = append(m.Files, checksum{part.name, hex.EncodeToString(sum.Sum(nil))})
	}
	return archive.Close()
}

type part struct {
	name  string
	write func(io.Writer) error
}

func (b *Bundle) parts() []part {
	parts := []part{
		{planFile, asJSON(b.Plan)},
		{amendmentsFile, asJSON(append([]design.Amendment{}, b.Amendments...))},
		{sealFile, asJSON(b.Seal)},
		{segmentsFile, b.writeSegments},
		{assignmentsFile, b.writeAssignments},
	}
	if b.Plan.Trigger != nil {
		parts = append(parts, part{entriesFile, b.writeEntries})
	}
	if b.Outcomes != nil {
		parts = append(parts, part{outcomesFile, b.writeOutcomes}, part{eventLogFile, asJSON(b.Outcomes.Log)})
	}
	if b.Readout != nil {
		parts = append(parts, part{readoutFile, asJSON(b.Readout)})
	}
	return parts
}

func asJSON[T any](value T) func(io.Writer) error {
	return func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(value)
	}
}

// writeRows writes a table whose rows begin with their number and the customer's id. Numbers join
// the tables, since an erased customer has no id.
func writeRows(w io.Writer, ids *table.Strings, columns []string, cells func(out *table.Writer, row int)) error {
	out := table.NewWriter(w, append([]string{"row", "customer_id"}, columns...)...)
	for row := range ids.Len() {
		out.Int(row + 1)
		out.Text(ids.At(row))
		cells(out, row)
		out.EndRow()
	}
	return out.Flush()
}

// writeSegments writes what the split was given.
func (b *Bundle) writeSegments(w io.Writer) error {
	c, columns := b.Customers, []string{"segment", "exclusion"}
	if c.Households != nil {
		columns = append(columns, "household")
	}
	return writeRows(w, b.Customers.IDs, columns, func(out *table.Writer, row int) {
		out.Text(c.Names[c.Labels[row]])
		switch reason := b.Assignments.Placements[row].Reason(); reason {
		case randomize.Suppressed, randomize.OtherTest, randomize.GlobalHoldout:
			out.Text(string(reason))
		default:
			out.Text("")
		}
		if c.Households != nil {
			out.Text(c.Households.At(row))
		}
	})
}

func (b *Bundle) writeAssignments(w io.Writer) error {
	a, protocol, columns := b.Assignments, b.Plan.Protocol(), []string{"arm", "wave", "reason"}
	if a.Households != nil {
		columns = append(columns, "household_lead_row")
	}
	return writeRows(w, b.Customers.IDs, columns, func(out *table.Writer, row int) {
		placement := a.Placements[row]
		out.Text(protocol.Action(placement.Arm()).String())
		if placement.Enrolled() {
			out.Int(placement.Wave() + 1)
		} else {
			out.Text("")
		}
		out.Text(string(placement.ReasonIn(protocol)))
		if a.Households != nil {
			out.Int(int(a.Households[row]) + 1)
		}
	})
}

func (b *Bundle) writeOutcomes(w io.Writer) error {
	protocol := b.Plan.Protocol()
	columns := b.Outcomes.Columns(protocol)
	var names []string
	for _, column := range columns {
		names = append(names, column.Name)
	}
	return writeRows(w, analysed(protocol, b.Customers, b.Assignments, b.Entrants).IDs, names, func(out *table.Writer, row int) {
		for _, column := range columns {
			out.Number(column.Numbers[row])
		}
	})
}
