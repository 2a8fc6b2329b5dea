package cluster

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/cluster/hierarchy"
	"seglift/table"
)

// MaxNameLength bounds a segment's name, in characters.
const MaxNameLength = 80

// Renamed returns the model with the given segments renamed, from old name to new.
func (m *Model) Renamed(names map[string]string) (*Model, error) {
	renamed := m.clone()
	for _, old := range slices.Sorted(maps.Keys(names)) {
		label, err := m.require("names", old)
		if err != nil {
			return nil, err
		}
		renamed.Groups[label].Name = strings.TrimSpace(names[old])
	}
	return renamed, renamed.checkNames("names")
}

// Merged returns the model with the named segments made one, which is called into or, if that is
// empty, keeps the name of the largest.
func (m *Model) Merged(names []string, into string) (*Model, error) {
	var labels []int
	for _, name := range names {
		label, err := m.require("segments", name)
		if err != nil {
			return nil, err
		}
		labels = append(labels, label)
	}
	slices.Sort(labels)
	labels = slices.Compact(labels)
	if len(labels) < 2 {
		return nil, problem.Fieldf("segments", "name at least two different segments to merge")
	}
	m = m.clone()
	merged := &m.Groups[labels[0]]
	merged.Name = cmp.Or(strings.TrimSpace(into), merged.Name)
	for _, label := range slices.Backward(labels[1:]) {
		merged.Parts = slices.Concat(merged.Parts, m.Groups[label].Parts)
		m.Groups = slices.Delete(m.Groups, label, label+1)
	}
	return m, m.checkNames("into")
}

// Cut returns a tree cut into k segments or, if k is zero, at a height. Names that
// a user chose are kept. t is the table that was fitted.
func (m *Model) Cut(ctx context.Context, t *table.Table, k int, height float64) (*Placement, error) {
	tree, ok := m.fitted.(*hierarchy.Model)
	if !ok {
		return nil, problem.Invalid.Errorf("only a tree can be cut again; segment with the method %s, or fit again with another k",
			methodNames(func(m MethodInfo) bool { return m.Tree }))
	}
	earlier, err := m.Place(ctx, t)
	if err != nil {
		return nil, err
	}
	m = m.clone()
	m.Config.K, m.Config.Height, m.Training.KReason = k, height, ""
	err = m.Config.Validate()
	switch {
	case err != nil:
	case height > 0:
		m.fitted, err = tree.CutAt(height)
	default:
		m.fitted, err = tree.Cut(k)
	}
	if err != nil {
		return nil, err
	}
	m.Training.Warnings = slices.DeleteFunc(slices.Clone(m.Training.Warnings),
		func(w problem.Warning) bool { return w.Code == "fewer_segments" })
	placed, err := m.place(ctx, t, true)
	if err != nil {
		return nil, err
	}
	m.inheritNames(earlier.Model, earlier.Labels, placed.Labels)
	return placed, m.checkNames("names")
}

// Place scores the table that the model was fitted to.
func (m *Model) Place(ctx context.Context, t *table.Table) (*Placement, error) {
	return m.place(ctx, t, false)
}

func (m *Model) place(ctx context.Context, t *table.Table, rename bool) (*Placement, error) {
	if t.Len() != m.Training.Rows {
		return nil, problem.Invalid.Errorf("the model was fitted to %s, and %s has %s; use the file that was segmented",
			human.Quantity(m.Training.Rows, "customer"), t.Name, human.Count(t.Len()))
	}
	bound, err := m.Encoder.Bind(t, m.AsOf, m.AsOf)
	if err != nil {
		return nil, err
	}
	parts, _, err := m.scoreParts(ctx, t, m.AsOf)
	if err != nil {
		return nil, err
	}
	if rename {
		m.nameBySize(parts)
	} else if m.GroupOf(noisePart) < 0 && slices.Contains(parts, noisePart) {
		m = m.clone()
		m.Groups = append(m.Groups, Group{m.noiseName(), []int32{noisePart}})
	}
	m.relabel(parts)
	return &Placement{Model: m, Features: bound, Labels: parts}, nil
}

// Erase removes what the model holds of the given rows of the fitted table: trees, DBSCAN and medoids keep encoded rows.
func (m *Model) Erase(rows []int) {
	erased := map[int]bool{}
	for _, row := range rows {
		erased[row] = true
		if m.fitted != nil {
			m.fitted.Forget(row)
		}
	}
	m.Training.SetAside = slices.DeleteFunc(m.Training.SetAside, func(row int32) bool { return erased[int(row)] })
}

func (m *Model) clone() *Model {
	clone := *m
	clone.Groups = slices.Clone(m.Groups)
	return &clone
}

func (m *Model) find(name string) int { return indexFolded(m.Segments(), name) }

func (m *Model) require(field, name string) (label int, err error) {
	label = m.find(name)
	if label < 0 {
		return 0, problem.Fieldf(field, "there is no segment %q; there are %s", name, human.List(m.Segments(), "and"))
	}
	return label, nil
}

func (m *Model) checkNames(field string) error {
	seen := map[string]bool{}
	for _, g := range m.Groups {
		if err := checkName(g.Name); err != nil {
			return problem.Fieldf(field, "%v", err)
		}
		if seen[table.Fold(g.Name)] {
			return problem.Fieldf(field, "two segments would be called %q; choose another name, or merge them", g.Name)
		}
		seen[table.Fold(g.Name)] = true
	}
	return nil
}

func checkName(name string) error {
	switch {
	case name == "":
		return problem.Invalid.Errorf("a segment needs a name")
	case utf8.RuneCountInString(name) > MaxNameLength:
		return problem.Invalid.Errorf("a segment's name has at most %d characters; shorten %.30q…", MaxNameLength, name)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return problem.Invalid.Errorf("a segment's name is one line of text, and %q is not", name)
	}
	return nil
}
