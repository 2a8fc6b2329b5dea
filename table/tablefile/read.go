package tablefile

import (
	"cmp"
	"context"
	"slices"

	"seglift/base/human"
	"seglift/base/parallel"
	"seglift/base/problem"
	"seglift/table"
	"seglift/table/notation"
	"seglift/table/vocabulary"
)

// Want says what to read of a file. The zero value reads all of it.
type Want struct {
	// ID names the column of customer ids. By default it is recognised by its header;
	// without one, the ids are row numbers from 1.
	ID string
	// Columns, unless nil, are the only ones read. One that is absent, or has a Fault, is refused.
	Columns []string
	// Kinds forces the kind of those of these columns that are read. A cell that does not fit is refused.
	Kinds map[string]table.Kind
}

var idColumn = problem.Setting("id_column").Called("customer id column")

const ifOrderLog = `; if this is an order log, first turn it into customers with "seglift features"`

// Read reads a table of customers. It refuses an empty or ragged file, a blank or
// repeated id, and a column with two readings that the options do not settle.
func (f *File) Read(ctx context.Context, want Want) (*table.Table, error) {
	if f.Headerless {
		return nil, f.noHeader()
	}
	idField, err := f.IDField(want.ID)
	if err != nil {
		return nil, err
	}
	loaders, err := f.loaders(want, idField)
	if err != nil {
		return nil, err
	}
	room, err := f.Room(ctx, len(loaders))
	if err != nil {
		return nil, err
	}
	f.guessKinds(loaders)

	t := &table.Table{Name: f.Name}
	t.IDs, err = f.load(ctx, idField, loaders, room)
	if err != nil {
		return nil, err
	}
	if t.Len() == 0 {
		return nil, f.NoRows()
	}
	t.Report = f.Report(t.Len())
	if idField == nil {
		t.Report.Warnings = append(t.Report.Warnings, f.RowNumbersWarning())
	} else {
		t.IDColumn = idField.Name
		if err := f.refuseRepeats(idField, t.IDs); err != nil {
			return nil, err
		}
	}
	for _, l := range loaders {
		if l.column.Fault != "" && want.Columns != nil {
			return nil, l.nearest.firstFault
		}
		t.Columns = append(t.Columns, l.column)
	}
	return t, nil
}

// RowNumbersWarning is what a user is told when the file has no id column.
func (f *File) RowNumbersWarning() problem.Warning {
	return problem.Warningf(table.NoIDColumn,
		"%s has no customer id column, so customers go by their row numbers, from 1. Keep the rows in this order, or name the %s.",
		f.Name, idColumn)
}

func (f *File) loaders(want Want, idField *Field) ([]*loader, error) {
	wanted := map[*Field]bool{}
	for _, name := range want.Columns {
		field, err := f.Require(name)
		if err != nil {
			return nil, err
		}
		wanted[field] = true
	}
	forced := map[*Field]table.Kind{}
	for name, kind := range want.Kinds {
		forced[f.Find(name)] = kind
	}
	var loaders []*loader
	for _, field := range f.Fields {
		if field != idField && (want.Columns == nil || wanted[field]) {
			loaders = append(loaders, newLoader(field, forced[field]))
		}
	}
	return loaders, nil
}

// Room returns how many rows the columns must have room for, unless that is past the limits.
func (f *File) Room(ctx context.Context, columns int) (int, error) {
	rows, err := f.MostRows(ctx)
	switch {
	case err != nil:
		return 0, err
	case rows > table.MaxCustomers:
		return 0, problem.TooLarge.Errorf(
			"%s has more than the limit of %s rows of customers, counting empty ones; split it, or leave some out",
			f.Name, human.Count(table.MaxCustomers))
	case rows*columns > maxCells:
		return 0, problem.TooLarge.Errorf("%s has %s rows of %d columns, counting empty ones, which is more than the limit of %s cells; "+
			"leave out the columns that are not needed",
			f.Name, human.Count(rows), columns, human.Count(maxCells))
	}
	return rows, nil
}

// loadedBlock is what became of one block in one pass over the file.
type loadedBlock struct {
	position, rows int
	columns        []loadedCells
}

type blockAndIDs struct {
	loadedBlock
	ids table.Strings
}

// load fills the loaders' columns and returns the ids. One pass is the rule: the file
// is read again only for the columns that turn out not to be of the kind that their top suggested.
func (f *File) load(ctx context.Context, idField *Field, pending []*loader, room int) (ids *table.Strings, err error) {
	held := &memoryUse{limit: MemoryLimit()}
	for ids == nil || len(pending) > 0 {
		blocks, read, err := f.loadOnce(ctx, idField, pending, room, held)
		if err != nil {
			return nil, err
		}
		if ids == nil && idField == nil {
			read = table.RowNumbers(countRows(blocks))
		}
		ids, idField = cmp.Or(ids, read), nil
		parallel.Do(len(pending), func(i int) { pending[i].end(blocks, i) })
		for _, l := range pending {
			if l.refusal != nil {
				return nil, l.refusal
			}
		}
		pending = slices.DeleteFunc(slices.Clone(pending), func(l *loader) bool { return l.done })
	}
	return ids, nil
}

// loadOnce is one pass. It reads the ids too, unless idField is nil.
func (f *File) loadOnce(
	ctx context.Context, idField *Field, loaders []*loader, room int, held *memoryUse,
) (blocks []loadedBlock, ids *table.Strings, err error) {
	fields := []*Field{idField}
	for _, l := range loaders {
		held.bytes += l.begin(room)
		fields = append(fields, l.field)
	}
	load := func(b *Block, part *blockAndIDs) error {
		if b.position+b.Len() > room {
			return problem.Invalid.Errorf("%s changed while it was read; try again once it is complete", f.Name)
		}
		part.loadedBlock = loadedBlock{position: b.position, rows: b.Len(), columns: make([]loadedCells, len(loaders))}
		for i, l := range loaders {
			part.columns[i] = l.load(b)
		}
		if idField == nil {
			return nil
		}
		return b.customerIDs(idField, &part.ids)
	}
	ids = new(table.Strings)
	err = Gather(ctx, f, fields, load, func(part *blockAndIDs, done float64) error {
		blocks = append(blocks, part.loadedBlock)
		if !held.add(part) {
			return held.refusal(f.Name)
		}
		ids.Extend(&part.ids, done)
		return nil
	})
	return blocks, ids, err
}

func (b *Block) customerIDs(field *Field, ids *table.Strings) error {
	if err := b.IDs(field, ids); err != nil {
		return err
	}
	row := ids.FirstBlank()
	if row < 0 {
		return nil
	}
	remedy := ""
	if slices.ContainsFunc(b.file.Fields, func(field *Field) bool { return vocabulary.NamesDate(field.Name) }) {
		remedy = ifOrderLog
	}
	return b.Errorf(field, row, "the customer id is blank; fill it in, remove the row, or name another %s%s", idColumn, remedy)
}

func countRows(blocks []loadedBlock) (rows int) {
	for _, block := range blocks {
		rows += block.rows
	}
	return rows
}

func (f *File) refuseRepeats(idField *Field, ids *table.Strings) error {
	repeats := table.NewIndex(ids).Repeats()
	if len(repeats) == 0 {
		return nil
	}
	remedy := "keep one row for each customer"
	if len(repeats) > ids.Len()/10 && len(repeats) > 1 {
		remedy += ifOrderLog
	}
	return f.Errorf(idField, repeats[0].Row, "the customer id %s is repeated from %s %d (%s in all); %s",
		notation.Quote(ids.At(repeats[0].Row)), f.lineWord, f.Line(repeats[0].First), human.Quantity(len(repeats), "repeat"), remedy)
}
