package cluster

import (
	"context"

	"seglift/base/problem"
	"seglift/cluster/feature"
	"seglift/cluster/policy"
	"seglift/cluster/space"
	"seglift/table"
)

// Adopt makes a model of a policy that was learnt on the given features of t, and places t's customers with it.
func Adopt(
	ctx context.Context, t *table.Table, c Config, features *feature.Fitted, p *policy.Policy, warnings []problem.Warning,
) (*Placement, error) {
	parts, err := p.Score(ctx, features.Values, space.AllRows(t.Len()))
	if err != nil {
		return nil, err
	}
	m := newModel(t, c, features)
	m.Policy, m.Training.Warnings = p, warnings
	m.nameBySize(parts)
	m.relabel(parts)
	return &Placement{Model: m, Features: features.Bound, Labels: parts}, nil
}
