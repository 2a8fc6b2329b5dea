package segmentation

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/cluster"
	"seglift/cluster/feature"
	"seglift/cluster/profile"
	"seglift/cluster/quality"
)

// The codes of the warnings that are looked for again later.
const (
	unreadableColumn = "unreadable_column"
	unstableSegment  = "unstable_segment"
	smallSegment     = "small_segment"
	similarSegments  = "similar_segments"
)

func (r *Result) warn(code, format string, args ...any) {
	r.Warnings = append(r.Warnings, problem.Warningf(code, format, args...))
}

// few lists the first few items, and counts the rest.
func few(items []string) string {
	const shown = 6
	if len(items) > shown {
		items = append(items[:shown-1:shown-1], human.Count(len(items)-shown+1)+" more")
	}
	return human.List(items, "and")
}

func (s *study) warn() {
	s.warnOfColumns()
	r := s.result
	if n := len(s.Training.SetAside); n > 0 {
		r.warn("extreme_rows", "The fit was not steered by %s with extreme values, who each joined the nearest segment. Look them over: "+
			"they may be errors, or your best customers.",
			human.Quantity(n, "customer"))
	}
	if r.Outliers != nil {
		for _, niche := range r.Outliers.Niches {
			r.warn("niche", "%s extreme customers are much alike (%s). "+
				"They may share an error, or be a valuable niche that is worth a campaign of its own.", human.Count(niche.Size), niche.Description)
		}
	}
	if r.Checks != nil && r.Checks.CategoryWeight != nil && !r.Checks.CategoryWeight.Survives {
		r.warn("category_weight", "The segments depend on how much the categories weigh: "+
			"at half the weight they agree %.2f with these, and at double %.2f, where 1 is identical. Choose the weight on purpose.",
			r.Checks.CategoryWeight.Half, r.Checks.CategoryWeight.Double)
	}
	r.warnOfSegments()
}

func (s *study) warnOfColumns() {
	r := s.result
	var ignored, blank, banded []string
	for _, column := range r.Ignored {
		if c := s.table.Column(column.Column); c != nil && c.Fault != "" {
			r.warn(unreadableColumn, "%q was left out: %s", c.Name, c.Fault)
		} else if !column.Unsurprising() {
			ignored = append(ignored, fmt.Sprintf("%q (%s)", column.Column, column.Reason))
		}
	}
	for _, f := range r.Features {
		if f.Missing > 0 && f.Role != feature.Category {
			blank = append(blank, fmt.Sprintf("%s in %q", human.Count(f.Missing), f.Column))
		}
		if f.Role == feature.Number || f.Role == feature.Date {
			banded = append(banded, fmt.Sprintf("%q", f.Column))
		}
	}
	if len(ignored) > 0 && s.Config.SegmentColumn == "" {
		r.warn("ignored_columns", "Not used: %s. Check that you did not mean to segment on such a column.", few(ignored))
	}
	if s.Fitted() == nil {
		return
	}
	if len(blank) > 0 {
		r.warn("missing_values", "Blank values took their column's median: %s. Fill them in if a blank means something else, such as 0.",
			few(blank))
	}
	if len(banded) > 0 && s.Encoder.Layout == feature.Modes {
		r.warn("banded_numbers", "k-modes only sees whether values are alike, so %s became bands. k-prototypes keeps numbers as they are.",
			few(banded))
	}
	if s.Config.Method == cluster.MixtureMethod &&
		slices.ContainsFunc(s.Encoder.Features, func(f feature.Feature) bool { return f.Categorical() }) {
		r.warn("mixture_on_categories", "A Gaussian mixture follows categories and flags before any number, "+
			"and its probabilities then mean little. Give it numbers only, or use k-means.")
	}
	top := slices.MaxFunc(r.Features, func(a, b feature.Summary) int { return cmp.Compare(a.Share, b.Share) })
	if n := float64(len(r.Features)); n > 1 && top.Share > 0.5+0.8/n {
		r.warn("dominant_feature",
			"%q makes up %s of the distance between customers, so the other features hardly count. Standardize the numbers, or lower its weight.",
			top.Column, human.Percent(top.Share))
	}
}

// warnOfSegments replaces the warnings that name segments.
func (r *Result) warnOfSegments() {
	r.Warnings = slices.DeleteFunc(slices.Clone(r.Warnings), func(w problem.Warning) bool {
		return w.Code == unstableSegment || w.Code == smallSegment || w.Code == similarSegments
	})
	if r.Learning != nil {
		return // learnt segments are meant to differ in response, whatever their sizes and profiles
	}
	var unstable, small, similar []string
	for label, segment := range r.Segments[:r.K] {
		if segment.Trust == quality.Unstable {
			unstable = append(unstable, segment.Name)
		}
		if segment.Share < cluster.SmallestShare(r.K) {
			small = append(small, fmt.Sprintf("%s (%s)", segment.Name, human.Count(segment.Size)))
		}
		for other := 0; other < label && r.K <= quality.MaxJudged; other++ {
			if r.barelyDiffer(other, label) {
				similar = append(similar, r.Segments[other].Name+" from "+segment.Name)
			}
		}
	}
	if len(unstable) > 0 {
		r.warn(unstableSegment, "Do not trust %s: other customers are grouped there when the table is resampled. "+
			"Try fewer segments, or other features.", few(unstable))
	}
	if len(small) > 0 {
		r.warn(smallSegment,
			"There are few customers in %s, perhaps too few for a test. Merge small segments into others, or try another method.", few(small))
	}
	if len(similar) > 0 {
		r.warn(similarSegments,
			"No feature's average does much to tell %s. Unless their shapes differ, merge them: one campaign would suit both.", few(similar))
	}
}

func (r *Result) barelyDiffer(a, b int) bool {
	differs := func(row profile.Row) bool { return math.Abs(row.Effects[a]-row.Effects[b]) >= profile.NotableEffect }
	return len(r.Profile) > 0 && !slices.ContainsFunc(r.Profile, differs)
}
