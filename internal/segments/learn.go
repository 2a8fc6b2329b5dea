package segments

import (
	"cmp"
	"context"
	"errors"

	"seglift/base/problem"
	"seglift/cluster"
	"seglift/cluster/segmentation"
	"seglift/internal/intake"
	"seglift/storage"
	"seglift/table"
	"seglift/targeting"
)

// Lesson names the test that segments were learnt from, and the limits that they keep to.
type Lesson = storage.Lesson

// Learner learns segments of some customers from a lesson's test. Tests are not this package's to know.
type Learner func(ctx context.Context, lesson Lesson, customers *table.Table, config targeting.Config) (*segmentation.Segmentation, error)

// LearnWith says what learns from tests. Call it before the jobs start.
func (s *Service) LearnWith(learner Learner) { s.learner = learner }

// StartLearning is [Service.Start] for segments that are learnt from a test. Of the request's settings it reads
// the features, the columns, the seed and the as-of time. The caller has checked that the test can be learnt from.
func (s *Service) StartLearning(ctx context.Context, request Request, lesson Lesson) (*Segmentation, error) {
	dataset, err := s.db.Dataset(ctx, request.DatasetID)
	if err != nil {
		return nil, err
	}
	choices, err := s.customers.Choices(ctx, dataset)
	if err != nil {
		return nil, err
	}
	lesson.DatasetID = dataset.ID
	recipe := storage.Recipe{Lesson: &lesson, Config: cluster.Config{
		Features: request.Features, Columns: startingFrom(choices, request.Config), Seed: request.Seed, AsOf: request.AsOf,
	}}
	stored, err := s.customers.Stored(ctx, dataset.ID)
	if err != nil {
		return nil, err
	}
	faults := []error{learningConfig(recipe).Validate()}
	for _, name := range request.Features {
		if _, err := stored.Header().Require(name); err != nil {
			faults = append(faults, problem.Fieldf("features", "%v", err))
		}
	}
	if err := errors.Join(faults...); err != nil {
		return nil, err
	}
	return s.queueSegmentation(ctx, dataset.ID, intake.CleanName(cmp.Or(intake.CleanName(request.Name), "Who responds: "+lesson.Name)), recipe)
}

func learningConfig(recipe storage.Recipe) targeting.Config {
	c := recipe.Config
	return targeting.Config{
		Features: c.Features, Columns: c.Columns, Seed: c.Seed, AsOf: c.AsOf,
		Budget: recipe.Lesson.Budget, MaxContacts: recipe.Lesson.MaxContacts,
	}
}
