package intake

import (
	"context"
	"slices"
	"strings"

	"seglift/internal/snapshot"
	"seglift/table"
	"seglift/table/tablefile"
)

// OutlineColumn is a column of a file that has not been stored.
type OutlineColumn struct {
	Name string
	// Groups are its values in order of appearance, or nil if they are too many to choose among.
	Groups []Group
}

const maxGroups = 100

// Group counts the rows that have a value, however it is spelled.
type Group struct {
	Name string
	Rows int
}

// Outline reads what a file holds, so that a form can offer it to choose from.
func (f File) Outline(ctx context.Context, store *snapshot.Store, options tablefile.Options) (columns []OutlineColumn, err error) {
	err = f.Read(ctx, store, options, func(ctx context.Context, file *tablefile.File) error {
		blocks, err := tablefile.Scan(ctx, file, file.Fields, func(b *tablefile.Block) ([][]Group, error) {
			groups := make([][]Group, len(file.Fields))
			for i, field := range file.Fields {
				groups[i] = groupsIn(b, field)
			}
			return groups, nil
		})
		if err != nil {
			return err
		}
		columns = make([]OutlineColumn, len(file.Fields))
		for i, field := range file.Fields {
			columns[i] = OutlineColumn{field.Name, joinGroups(blocks, i)}
		}
		return nil
	})
	return columns, err
}

func groupsIn(b *tablefile.Block, field *tablefile.Field) []Group {
	codes := make([]int32, b.Len())
	values := b.Codes(field, codes)
	if values.Len() > maxGroups {
		return nil
	}
	groups := make([]Group, values.Len())
	for code := range groups {
		groups[code].Name = strings.Clone(values.At(code))
	}
	for _, code := range codes {
		groups[code].Rows++
	}
	return groups
}

func joinGroups(blocks [][][]Group, column int) (joined []Group) {
	places := map[string]int{}
	for _, block := range blocks {
		if block[column] == nil || len(joined) > maxGroups {
			return nil
		}
		for _, group := range block[column] {
			if place, seen := places[table.Fold(group.Name)]; seen {
				joined[place].Rows += group.Rows
			} else {
				places[table.Fold(group.Name)], joined = len(joined), append(joined, group)
			}
		}
	}
	return slices.DeleteFunc(joined, func(group Group) bool { return group.Name == "" })
}
