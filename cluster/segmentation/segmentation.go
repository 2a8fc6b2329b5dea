// Package segmentation divides customers into segments, describes them, and says whether they are real.
//
// [Fit] takes a table and a [cluster.Config], whose zero value is a sound default, and returns a
// [Segmentation]: each customer's segment, a [cluster.Model] that saves as JSON and scores later
// customers, and a [Result] that describes and judges the segments in a size that does not grow
// with the table. The same table and seed give the same segments at any thread count.
package segmentation

import (
	"context"

	"seglift/cluster"
	"seglift/cluster/auto"
	"seglift/table"
)

// Segmentation is a table's customers divided into segments.
type Segmentation struct {
	Result *Result
	Model  *cluster.Model
	Labels []int32 // for each row of the table, an index into Result.Segments
}

// Fit segments the customers of t. It reports progress through the context, and stops when that ends.
func Fit(ctx context.Context, t *table.Table, c cluster.Config) (*Segmentation, error) {
	choose := cluster.AsAsked
	if c.Method == cluster.AutoMethod {
		choose = auto.Choose
	}
	placed, err := cluster.Fit(ctx, t, c, choose)
	if err != nil {
		return nil, err
	}
	return Report(ctx, t, placed)
}

// Describe returns the segmentation that a model makes of the table that it was fitted to, as [Fit] did.
func Describe(ctx context.Context, m *cluster.Model, t *table.Table) (*Segmentation, error) {
	placed, err := m.Place(ctx, t)
	if err != nil {
		return nil, err
	}
	return Report(ctx, t, placed)
}
