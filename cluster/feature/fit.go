package feature

import (
	"cmp"
	"context"
	"slices"
	"time"

	"seglift/base/human"
	"seglift/base/parallel"
	"seglift/base/problem"
	"seglift/table"
)

// MaxWidth is the most columns that features may take once categories are one-hot.
const MaxWidth = 2000

// Fitted is an encoder with what was learnt in making it.
type Fitted struct {
	*Bound
	Summaries []Summary    // by feature
	Ignored   []Suggestion // the columns left out, and why
	// The rows that were given, in two parts, each in the order of [Arrange]. The extreme ones had no say in the scales.
	Ordinary, Extreme []int32
}

// Summary says how a feature entered the fit.
type Summary struct {
	Column  string  `json:"column"`
	Role    Role    `json:"role"`
	Log     bool    `json:"log"`
	Weight  float64 `json:"weight"`
	Missing int     `json:"missing"` // rows that are blank
	Merged  int     `json:"merged"`  // rare levels merged into "other"
	Damped  bool    `json:"damped"`  // nearly always one value, so scaled less than usual
	Spread  float64 `json:"spread"`  // standard deviation after scaling, before weighting
	Share   float64 `json:"share"`   // of the distance between two customers, on average
}

// draft is a feature in the making.
type draft struct {
	Feature
	summary Summary
	values  *Values
	sorted  []float64 // a sample of the shaped numbers
	useless string    // why it turned out to be no feature after all
	// difference is the mean of what the feature adds to the cost between two customers, at weight 1.
	difference float64
}

// Fit learns an encoder from the given rows of t. It may have no features: see [NoneUsable].
func Fit(ctx context.Context, t *table.Table, rows []int32, o Options) (*Fitted, error) {
	selected, ignored, err := o.selectColumns(t)
	if err != nil {
		return nil, err
	}
	bound := &Bound{Encoder: &Encoder{Layout: o.Layout, CategoryWeight: o.CategoryWeight}, Latest: latestOf(selected)}
	bound.AsOf = o.AsOf
	if o.AsOf.IsZero() {
		bound.AsOf = bound.Latest.Time
	}

	drafts, arranged, err := newDrafts(ctx, selected, rows, bound.AsOf, o)
	if err != nil {
		return nil, err
	}
	fitted := &Fitted{Bound: bound, Ignored: ignored, Ordinary: arranged}
	if !o.Plain && !o.KeepExtremes && o.Layout != Modes {
		extreme, err := findExtremes(ctx, drafts, rows)
		if err != nil {
			return nil, err
		}
		fitted.Ordinary = Without(arranged, extreme)
		fitted.Extreme = Without(arranged, fitted.Ordinary)
	}
	err = parallel.Each(ctx, len(drafts), func(i int) error {
		if d := drafts[i]; d.Role != Category && d.useless == "" {
			d.fitScale(fitted.Ordinary, o)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	fitted.adopt(drafts)
	return fitted, fitted.checkWidth()
}

// newDrafts reads the selected columns and settles their shapes. It also returns the rows in the order of [Arrange].
func newDrafts(ctx context.Context, selected []selection, rows []int32, asOf time.Time, o Options) ([]*draft, []int32, error) {
	drafts, values := make([]*draft, len(selected)), make([]*Values, len(selected))
	err := parallel.Each(ctx, len(drafts), func(i int) (err error) {
		drafts[i], err = newDraft(selected[i], rows, asOf, o)
		if err == nil {
			values[i] = drafts[i].values
		}
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	arranged, err := Arrange(ctx, values, rows)
	if err != nil {
		return nil, nil, err
	}
	return drafts, arranged, parallel.Each(ctx, len(drafts), func(i int) error {
		if drafts[i].Role == Category {
			return nil
		}
		return drafts[i].fitShape(arranged, selected[i].Log, o)
	})
}

func newDraft(s selection, rows []int32, asOf time.Time, o Options) (d *draft, err error) {
	d = &draft{Feature: Feature{Column: s.column.Name, Role: s.Role, Kind: s.column.Kind, Weight: *cmp.Or(s.Weight, new(1.0))}}
	column := s.column
	switch s.Role {
	case Date:
		d.WholeDays = true
	case Flag:
		d.Kind = table.Flag // so that later data may say yes and no as well as 1 and 0
	case Category, Ordered:
		if column, err = column.As(table.Text); err != nil {
			return nil, err
		}
		if s.Role == Category {
			d.fitLevels(column, rows, o.Plain)
		} else if err := d.fitRanks(s, column); err != nil {
			return nil, err
		}
	}
	if d.values, err = d.read(s.column, asOf); err != nil {
		return nil, err
	}
	d.summary.Missing = d.values.missing(rows)
	return d, nil
}

// adopt makes features of the drafts that are worth it, and shares the distance out among them.
func (f *Fitted) adopt(drafts []*draft) {
	total := 0.0
	for _, d := range drafts {
		if d.useless != "" {
			f.Ignored = append(f.Ignored, Suggestion{Column: d.Column, Role: Ignored, Reason: d.useless})
			continue
		}
		weight := f.weight(&d.Feature)
		if f.Layout != Gower && !f.Layout.matches(&d.Feature) {
			weight *= 2 * weight // the mean squared difference is twice the variance
		}
		d.summary.Column, d.summary.Role, d.summary.Log, d.summary.Weight = d.Column, d.Role, d.Log, d.Weight
		d.summary.Share = weight * d.difference
		total += d.summary.Share
		f.Features, f.Values, f.Summaries = append(f.Features, d.Feature), append(f.Values, d.values), append(f.Summaries, d.summary)
	}
	for i := range f.Summaries {
		if total > 0 {
			f.Summaries[i].Share /= total
		}
	}
}

func (e *Encoder) checkWidth() error {
	s, _ := e.Space()
	if s.Columns() <= MaxWidth {
		return nil
	}
	widest := slices.MaxFunc(e.Features, func(a, b Feature) int { return a.LevelCount() - b.LevelCount() })
	return problem.TooLarge.Errorf("the features take %s columns once categories are one-hot, and the limit is %s; "+
		"%q alone has %s levels. Leave it out, or let rare levels be merged by turning plain off",
		human.Count(s.Columns()), human.Count(MaxWidth), widest.Column, human.Count(widest.LevelCount()))
}
