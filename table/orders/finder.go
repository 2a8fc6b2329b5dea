package orders

import (
	"cmp"
	"slices"
	"strings"

	"seglift/base/problem"
	"seglift/table"
	"seglift/table/tablefile"
)

// finder finds one column after another. Its first error sticks.
type finder struct {
	file *tablefile.File
	err  error
}

func (s *finder) required(setting problem.Setting, chosen string, usual ...string) *tablefile.Field {
	field, err := s.file.Choose(setting, chosen, usual...)
	s.err = cmp.Or(s.err, err)
	return field
}

// optional returns the column that the user named, or else the usual one, which may be nil.
func (s *finder) optional(setting problem.Setting, chosen string, usual *tablefile.Field) *tablefile.Field {
	switch {
	case chosen == "":
		return usual
	case chosen == None && s.file.Find(None) == nil:
		return nil
	}
	return s.required(setting, chosen)
}

// findMoney also takes a usual header with a remark after it: "Amount (EUR)", "Order Total (inc tax)".
func findMoney(f *tablefile.File, names []string) *tablefile.Field {
	if field := f.Find(names...); field != nil {
		return field
	}
	keys := make([]string, len(f.Fields))
	for i, field := range f.Fields {
		keys[i] = table.Key(unqualified(field.Name))
	}
	for _, name := range names {
		if i := slices.Index(keys, table.Key(name)); i >= 0 && !strings.Contains(table.Fold(f.Fields[i].Name), "cent") {
			return f.Fields[i]
		}
	}
	return nil
}

func unqualified(header string) string {
	header, _, _ = strings.Cut(header, "(")
	return header
}
