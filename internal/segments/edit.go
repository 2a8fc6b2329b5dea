package segments

import (
	"context"
	"fmt"
	"slices"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/cluster/segmentation"
	"seglift/internal/intake"
	"seglift/storage"
	"seglift/table"
)

// Rename gives segments new names, by their present ones.
func (s *Service) Rename(ctx context.Context, id string, names map[string]string) (*Segmentation, error) {
	err := s.db.Derive(ctx, func(ctx context.Context) error {
		seg, err := s.readySegmentation(ctx, id)
		if err != nil {
			return err
		}
		if seg.FrozenAt != nil {
			return problem.Conflict.Errorf("%s is frozen, names and all; segment the dataset again to name its segments differently", seg.Name)
		}
		fitted, err := s.fitted(ctx, seg)
		if err != nil {
			return err
		}
		if fitted, err = fitted.Rename(names); err != nil {
			return err
		}
		return s.saveFitted(ctx, seg, fitted, "segmentation.rename")
	})
	if err != nil {
		return nil, err
	}
	return s.Get(ctx, id)
}

// Merge starts a new segmentation in which the named segments are one, on the version where they were found. The old one stays.
func (s *Service) Merge(ctx context.Context, id string, names []string, into string) (*Segmentation, error) {
	parent, err := s.original(ctx, id)
	if err != nil {
		return nil, err
	}
	members, err := s.membership(ctx, parent)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if !slices.Contains(members.Names, name) {
			return nil, problem.Fieldf("segments", "there is no segment %q; choose among %s", name, human.List(members.Names, "and"))
		}
	}
	if len(names) < 2 {
		return nil, problem.Fieldf("segments", "choose at least two segments to merge")
	}
	for _, other := range members.Names {
		if !slices.Contains(names, other) && table.Fold(other) == table.Fold(into) {
			return nil, problem.Fieldf("into", "another segment is called %q; choose another name, or merge that one too", other)
		}
	}
	recipe := storage.Recipe{Config: parent.Recipe.Config, From: parent.ID, Merge: names, Into: into, Lesson: parent.Recipe.Lesson}
	return s.queueSegmentation(ctx, parent.DatasetID, intake.CleanName(parent.Name+", merged"), recipe)
}

// CutTree starts a new segmentation from another's tree, cut into k segments or at a height. The old one stays.
func (s *Service) CutTree(ctx context.Context, id string, k int, height float64) (*Segmentation, error) {
	parent, err := s.original(ctx, id)
	if err != nil {
		return nil, err
	}
	result, err := s.result(ctx, parent)
	if err != nil {
		return nil, err
	}
	if result.Tree == nil {
		return nil, problem.Conflict.Errorf("%s was made by %s, which builds no tree; segment again with another k", parent.Name, parent.Method)
	}
	if k < 0 || height < 0 || (k > 0) == (height > 0) {
		return nil, problem.Fieldf("k", "give either the number of segments or the height of the cut, above zero")
	}
	recipe := storage.Recipe{Config: parent.Recipe.Config, From: parent.ID}
	recipe.Config.K, recipe.Config.Height = k, height
	name := fmt.Sprintf("%s, cut into %d", parent.Name, k)
	if k == 0 {
		name = fmt.Sprintf("%s, cut at %s", parent.Name, human.Number(height))
	}
	return s.queueSegmentation(ctx, parent.DatasetID, intake.CleanName(name), recipe)
}

// Compare crosses two segmentations over the customers that they share.
func (s *Service) Compare(ctx context.Context, firstID, secondID string) (*segmentation.Comparison, error) {
	var sides [2]*segmentation.Segmentation
	var datasets [2]string
	for i, id := range []string{firstID, secondID} {
		seg, err := s.readySegmentation(ctx, id)
		if err != nil {
			return nil, err
		}
		result, err := s.result(ctx, seg)
		if err != nil {
			return nil, err
		}
		members, err := s.membership(ctx, seg)
		if err != nil {
			return nil, err
		}
		sides[i], datasets[i] = &segmentation.Segmentation{Result: result, Labels: members.Labels}, seg.DatasetID
	}
	if datasets[0] != datasets[1] {
		if err := s.keepShared(ctx, sides, datasets); err != nil {
			return nil, err
		}
	}
	return segmentation.Compare(sides[0], sides[1])
}

// keepShared lines up the labels of two datasets' segmentations by person.
func (s *Service) keepShared(ctx context.Context, sides [2]*segmentation.Segmentation, datasets [2]string) error {
	matches, err := s.customers.Join(ctx, datasets[0], datasets[1])
	if err != nil {
		return err
	}
	var first, second []int32
	for row, match := range matches {
		if match >= 0 {
			first, second = append(first, sides[0].Labels[row]), append(second, sides[1].Labels[match])
		}
	}
	if len(first) == 0 {
		return problem.Invalid.Errorf("these two segmentations have no customer in common; compare segmentations of the same customers")
	}
	sides[0].Labels, sides[1].Labels = first, second
	return nil
}

// Retitle gives a segmentation and its refreshes another name. Unlike the names of its segments, that may change after freezing.
func (s *Service) Retitle(ctx context.Context, id, name string) (*Segmentation, error) {
	seg, err := s.readySegmentation(ctx, id)
	if err != nil {
		return nil, err
	}
	name = intake.CleanName(name)
	if name == "" {
		return nil, problem.Fieldf("name", "is required")
	}
	err = s.db.Write(ctx, func(ctx context.Context) error {
		if err := s.db.RetitleFamily(ctx, seg.OriginalID(), name); err != nil {
			return err
		}
		return s.db.Audit(ctx, "segmentation.retitle", id, name)
	})
	if err != nil {
		return nil, err
	}
	return s.Get(ctx, id)
}
