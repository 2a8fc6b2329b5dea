package feature

import (
	"cmp"
	"fmt"
	"slices"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/table"
)

// selection is a column that is to be a feature, with its choices settled.
type selection struct {
	Choice
	column *table.Column
}

// Check refuses options that do not suit the table, without fitting anything.
func Check(t *table.Table, o Options) error {
	selected, ignored, err := o.selectColumns(t)
	if err == nil && len(selected) == 0 {
		return NoneUsable(t, ignored)
	}
	return err
}

// Latest returns the last date among the columns that the options make features. It is zero if there is none.
func Latest(t *table.Table, o Options) (Activity, error) {
	selected, _, err := o.selectColumns(t)
	return latestOf(selected), err
}

func latestOf(selected []selection) (latest Activity) {
	for _, s := range selected {
		if s.Role == Date {
			latest.include(s.column)
		}
	}
	return latest
}

// NoneUsable is the refusal of a table in which every column was left out.
func NoneUsable(t *table.Table, ignored []Suggestion) error {
	const shown = 5
	var reasons []string
	for _, column := range ignored[:min(shown, len(ignored))] {
		reasons = append(reasons, fmt.Sprintf("%q %s", column.Column, column.Reason))
	}
	if len(ignored) > shown {
		reasons = append(reasons, human.Count(len(ignored)-shown)+" more are left out too")
	}
	if len(reasons) == 0 {
		reasons = []string{"it has only the customer id"}
	}
	return problem.Fieldf("features",
		"%s has no column to segment on: %s. Add columns in which customers differ, such as spend or orders, or name the features to use",
		t.Name, human.List(reasons, "and"))
}

// selectColumns returns the columns to use, and those left out with the reason.
// The first go by name, so that the order of a file's columns changes nothing.
func (o Options) selectColumns(t *table.Table) (selected []selection, ignored []Suggestion, err error) {
	choices, err := o.choicesFor(t)
	if err != nil {
		return nil, nil, err
	}
	candidates := slices.DeleteFunc(slices.Clone(t.Columns), func(column *table.Column) bool {
		_, chosen := choices[column]
		return len(o.Features) > 0 && !chosen || o.Except != "" && column == t.Column(o.Except)
	})
	for _, contents := range inspectAll(candidates) {
		column := contents.Column
		choice, chosen := choices[column]
		s := selection{choice, column}
		reason, err := s.settle(contents, chosen, o.CategoryWeight)
		switch {
		case err != nil:
			return nil, nil, err
		case reason != "":
			ignored = append(ignored, Suggestion{Column: column.Name, Role: Ignored, Reason: reason})
		default:
			selected = append(selected, s)
		}
	}
	slices.SortFunc(selected, func(a, b selection) int {
		return cmp.Or(cmp.Compare(table.Key(a.column.Name), table.Key(b.column.Name)), cmp.Compare(a.column.Name, b.column.Name))
	})
	return selected, ignored, nil
}

// choicesFor finds the columns that the user spoke of. When features are named, only those count.
func (o Options) choicesFor(t *table.Table) (map[*table.Column]Choice, error) {
	choices := map[*table.Column]Choice{}
	for _, name := range o.Features {
		column, err := t.Require(name)
		if err != nil {
			return nil, problem.Fieldf("features", "%v", err)
		}
		choices[column] = Choice{}
	}
	for i, choice := range o.Choices {
		if choice.Column == t.IDColumn && !choice.Role.isFeature() {
			continue
		}
		column, err := t.Require(choice.Column)
		if err != nil {
			return nil, problem.Fieldf(fmt.Sprintf("columns[%d].column", i), "%v", err)
		}
		if earlier, named := choices[column]; named || len(o.Features) == 0 {
			choices[column] = choice.over(earlier)
		}
	}
	return choices, nil
}

// over fills in what c leaves open from an earlier choice for the same column.
func (c Choice) over(earlier Choice) Choice {
	if len(c.Levels) > 0 {
		c.Role = Ordered
	} else {
		c.Levels = earlier.Levels
	}
	c.Role, c.Weight, c.Log = cmp.Or(c.Role, earlier.Role), cmp.Or(c.Weight, earlier.Weight), cmp.Or(c.Log, earlier.Log)
	return c
}

// settle gives the column its role, or says why it is left out. A column that
// the user chose is used even if it would not have been suggested.
func (s *selection) settle(contents contents, chosen bool, categoryWeight float64) (reason string, err error) {
	if s.Role == ID || s.Role == Ignored {
		return setAside, nil
	}
	if chosen && s.column.Fault != "" {
		return "", problem.Invalid.Errorf("%s", s.column.Fault)
	}
	if reason := contents.unusable(); reason != "" {
		return reason, nil
	}
	if reason := contents.unpromising(); reason != "" && !chosen {
		return reason, nil
	}
	role, order := contents.role()
	s.Role = cmp.Or(s.Role, role)
	if !slices.Contains(contents.roles(), s.Role) {
		return "", problem.Fieldf("columns", "%q holds %s, so it cannot have the role %s; use %s",
			s.column.Name, kindWords[s.column.Kind], s.Role, listOf(contents.roles()))
	}
	if s.Role == Ordered && len(s.Levels) == 0 && s.column.Kind == table.Text {
		if order == nil {
			return "", problem.Fieldf("columns", "the order of the levels of %q cannot be guessed; list them, lowest first", s.column.Name)
		}
		s.Levels = order
	}
	if s.Weight != nil && *s.Weight == 0 || s.Role == Category && categoryWeight == 0 {
		return weightless, nil
	}
	return "", nil
}

var kindWords = map[table.Kind]string{
	table.Number: "numbers", table.Flag: "yes and no", table.Date: "dates", table.Text: "text",
}
