package contactfile

import (
	"context"
	"slices"
	"strings"

	"seglift/table"
	"seglift/table/tablefile"
	"seglift/table/vocabulary"
)

// ReadIDs reads a plain list of customers, such as a suppression list, with or without a header.
// Blank and repeated ids are set aside. Chosen names the column, if it is not a usual one.
func ReadIDs(ctx context.Context, f *tablefile.File, chosen string) (*table.Strings, table.Report, error) {
	return readList(ctx, f, chosen, nil)
}

// ReadSubscribers is [ReadIDs] without the customers whom any row marks as not consenting.
func ReadSubscribers(ctx context.Context, f *tablefile.File, chosen string) (*table.Strings, table.Report, error) {
	consent := slices.DeleteFunc(slices.Clone(f.Fields), func(field *tablefile.Field) bool {
		return vocabulary.RefusalTest(field.Name) == nil
	})
	return readList(ctx, f, chosen, consent)
}

type listBlock struct {
	ids     *table.Strings
	refused []bool
}

func readList(ctx context.Context, f *tablefile.File, chosen string, consent []*tablefile.Field) (*table.Strings, table.Report, error) {
	field, inHeader, err := listField(f, chosen)
	if err == nil {
		_, err = f.Room(ctx, 1)
	}
	if err != nil {
		return nil, table.Report{}, err
	}
	blocks, err := tablefile.Scan(ctx, f, append(slices.Clip(consent), field), func(b *tablefile.Block) (listBlock, error) {
		ids := new(table.Strings)
		err := b.IDs(field, ids)
		return listBlock{ids, Refusals(b, consent...)}, err
	})
	if err != nil {
		return nil, table.Report{}, err
	}
	parts, refused := []*table.Strings{inHeader}, make([]bool, inHeader.Len())
	for _, block := range blocks {
		parts, refused = append(parts, block.ids), append(refused, block.refused...)
	}
	codes, ids := table.Distinct(table.Concat(parts...))
	blank, left := 0, make([]bool, ids.Len())
	for row, code := range codes {
		if code < 0 {
			blank++
		} else if refused[row] {
			left[code] = true
		}
	}
	kept := make([]int32, 0, ids.Len())
	for code := range left {
		if !left[code] {
			kept = append(kept, int32(code))
		}
	}
	report := f.Report(len(codes))
	report.Skip("with no customer id", blank)
	report.Skip("repeated", len(codes)-blank-ids.Len())
	report.Skip("not subscribed", ids.Len()-len(kept))
	return ids.Take(kept), report, nil
}

// listField returns a list's column, and its header too if that may be the first customer:
// taking a header for a customer does no harm, but leaving a customer off a suppression list does.
func listField(f *tablefile.File, chosen string) (field *tablefile.Field, inHeader *table.Strings, err error) {
	if chosen != "" || len(f.Fields) > 1 || f.Find(vocabulary.IDNames...) != nil {
		field, err = f.Require(chosen, vocabulary.IDNames...)
		return field, new(table.Strings), err
	}
	field = f.Fields[0]
	isWords := strings.ContainsAny(field.Name, " _") && !strings.ContainsAny(field.Name, "0123456789")
	if f.Headerless || isWords && vocabulary.NamesIdentifier(field.Name) {
		return field, new(table.Strings), nil
	}
	return field, table.StringsOf(table.ID(field.Name)), nil
}

// Refusals marks the rows in which any of the fields says that the customer may not be contacted.
func Refusals(b *tablefile.Block, fields ...*tablefile.Field) []bool {
	refused := make([]bool, b.Len())
	for _, field := range fields {
		if refuses := vocabulary.RefusalTest(field.Name); refuses != nil {
			for row := range refused {
				refused[row] = refused[row] || refuses(b.Text(field, row))
			}
		}
	}
	return refused
}
