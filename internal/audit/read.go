package audit

import (
	"context"
	"encoding/json"
	"io"
	"io/fs"
	"math"
	"slices"

	"seglift/analysis/outcome"
	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design"
	"seglift/randomize"
	"seglift/table"
	"seglift/table/tablefile"
)

// maxJSONBytes is several times the readout of the largest plan.
const maxJSONBytes = 128 << 20

func open(files fs.FS, name string) (fs.File, error) {
	file, err := files.Open(name)
	if err != nil {
		return nil, problem.Invalid.Errorf("%s is missing", name)
	}
	return file, nil
}

func readJSON[T any](files fs.FS, name string, into *T) error {
	file, err := open(files, name)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := json.NewDecoder(io.LimitReader(file, maxJSONBytes)).Decode(into); err != nil {
		return problem.Invalid.Errorf("%s cannot be read: %v", name, err)
	}
	return nil
}

// sheet is one of the bundle's tables, column by column.
type sheet struct {
	ids     *table.Strings
	text    map[string]*table.Strings
	numbers []*table.Column
}

func (s *sheet) column(name string) []float64 {
	for _, column := range s.numbers {
		if column.Name == name {
			return column.Numbers
		}
	}
	return nil
}

var textColumns = []string{"customer_id", "segment", "exclusion", "household", "arm", "reason", "entered_at"}

// readSheet reads a table whose rows are numbered from 1, and which has the required columns.
func readSheet(ctx context.Context, files fs.FS, name string, required ...string) (*sheet, error) {
	file, err := open(files, name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	f, err := tablefile.OpenReader(file, name, tablefile.Options{Decimal: "point"})
	if err != nil {
		return nil, err
	}
	defer f.Close()
	for _, column := range append(required, "row", "customer_id") {
		if !slices.ContainsFunc(f.Fields, func(field *tablefile.Field) bool { return field.Name == column }) {
			return nil, problem.Invalid.Errorf("%s has no column %s", name, column)
		}
	}
	blocks, err := tablefile.Scan(ctx, f, f.Fields, func(b *tablefile.Block) ([]cells, error) { return readBlock(b, f.Fields) })
	if err != nil {
		return nil, err
	}

	s := &sheet{text: map[string]*table.Strings{}}
	for i, field := range f.Fields {
		var text []*table.Strings
		var numbers [][]float64
		for _, block := range blocks {
			text, numbers = append(text, &block[i].text), append(numbers, block[i].numbers)
		}
		if slices.Contains(textColumns, field.Name) {
			s.text[field.Name] = table.Concat(text...)
		} else {
			s.numbers = append(s.numbers, table.NumberColumn(field.Name, slices.Concat(numbers...)))
		}
	}
	s.ids = s.text["customer_id"]
	for row, number := range s.column("row") {
		if number != float64(row+1) {
			return nil, f.Errorf(nil, row, "this should be row %d, so rows were added, removed or reordered", row+1)
		}
	}
	return s, nil
}

// cells is one column of one block, as text or as numbers.
type cells struct {
	text    table.Strings
	numbers []float64
}

func readBlock(b *tablefile.Block, fields []*tablefile.Field) ([]cells, error) {
	columns := make([]cells, len(fields))
	for i, field := range fields {
		if slices.Contains(textColumns, field.Name) {
			for row := range b.Len() {
				columns[i].text.AppendBytes(b.Bytes(field, row))
			}
			continue
		}
		columns[i].numbers = make([]float64, b.Len())
		for row := range b.Len() {
			var err error
			if columns[i].numbers[row], err = b.Number(field, row); err != nil {
				return nil, err
			}
		}
	}
	return columns, nil
}

func readCustomers(ctx context.Context, files fs.FS) (randomize.Customers, error) {
	s, err := readSheet(ctx, files, segmentsFile, "segment", "exclusion")
	if err != nil {
		return randomize.Customers{}, err
	}
	rows := s.ids.Len()
	c := randomize.Customers{
		IDs: s.ids, Households: s.text["household"],
		Labels: make([]int32, rows), Suppressed: make([]bool, rows), OtherTest: make([]bool, rows), GlobalHoldout: make([]bool, rows),
	}
	labels := map[string]int32{}
	segments, exclusions := s.text["segment"], s.text["exclusion"]
	for row := range rows {
		name := segments.At(row)
		if _, seen := labels[name]; !seen {
			labels[name], c.Names = int32(len(labels)), append(c.Names, name)
		}
		c.Labels[row] = labels[name]
		c.Suppressed[row] = exclusions.At(row) == string(randomize.Suppressed)
		c.OtherTest[row] = exclusions.At(row) == string(randomize.OtherTest)
		c.GlobalHoldout[row] = exclusions.At(row) == string(randomize.GlobalHoldout)
	}
	return c, nil
}

// readJoined reads a table that must have the same customers as the segments, row for row.
func readJoined(ctx context.Context, files fs.FS, ids *table.Strings, name string, required ...string) (*sheet, error) {
	s, err := readSheet(ctx, files, name, required...)
	if err != nil {
		return nil, err
	}
	if s.ids.Len() != ids.Len() {
		return nil, problem.Invalid.Errorf("%s has %s, and %s has %s", name, human.Quantity(s.ids.Len(), "row"), segmentsFile,
			human.Count(ids.Len()))
	}
	for row := range ids.Len() {
		if s.ids.At(row) != ids.At(row) {
			return nil, problem.Invalid.Errorf("row %d is customer %q in %s, but %q in %s", row+1, s.ids.At(row), name, ids.At(row), segmentsFile)
		}
	}
	return s, nil
}

func readAssignments(ctx context.Context, files fs.FS, p *design.Protocol, c randomize.Customers) (*randomize.Assignments, error) {
	s, err := readJoined(ctx, files, c.IDs, assignmentsFile, "arm", "wave", "reason")
	if err != nil {
		return nil, err
	}
	segments := c.SegmentsIn(p)
	a := &randomize.Assignments{Placements: make([]randomize.Placement, len(c.Labels))}
	arms, reasons := s.text["arm"], s.text["reason"]
	for row, wave := range s.column("wave") {
		a.Placements[row] = randomize.LeftOut(randomize.Reason(reasons.At(row)))
		if arms.At(row) == "" {
			continue
		}
		arm, segment := p.ArmNamed(design.Action(arms.At(row))), segments[c.Labels[row]]
		if segment < 0 || !p.Segments[segment].Uses(arm) || !isOrdinal(wave, p.Waves.Count) {
			return nil, problem.Invalid.Errorf("row %d of %s has an arm, a wave or a segment that the plan lacks", row+1, assignmentsFile)
		}
		a.Placements[row] = randomize.Place(arm, int(wave)-1)
	}
	for row, lead := range s.column("household_lead_row") {
		if !isOrdinal(lead, len(c.Labels)) {
			return nil, problem.Invalid.Errorf("row %d of %s has a household lead that is no row", row+1, assignmentsFile)
		}
		a.Households = append(a.Households, int32(lead)-1)
	}
	return a, nil
}

func isOrdinal(x float64, most int) bool { return x >= 1 && x <= float64(most) && x == math.Trunc(x) }

func readOutcomes(ctx context.Context, files fs.FS, p *design.Protocol, ids *table.Strings) (*outcome.Outcomes, error) {
	var log *outcome.Log
	if err := readJSON(files, eventLogFile, &log); err != nil {
		return nil, err
	}
	s, err := readJoined(ctx, files, ids, outcomesFile, "converted")
	if err != nil {
		return nil, err
	}
	return outcome.FromColumns(p, s.numbers, log)
}
