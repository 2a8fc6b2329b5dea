package segmentation_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"seglift/cluster"
	"seglift/cluster/quality"
	"seglift/cluster/segmentation"
	"seglift/table"
)

func TestRenameReachesEveryMention(t *testing.T) {
	customers, _ := shop(300, 1)
	s := fit(t, customers, cluster.Config{K: 16, Restarts: 1})
	names := map[string]string{}
	for _, name := range s.Result.Names() {
		names[name] = " Group " + name[1:]
	}
	renamed, err := s.Rename(names)
	if err != nil {
		t.Fatal(err)
	}
	r := renamed.Result
	mentions := []string{r.Segments[0].Name, r.Checks.Flow[0].From, r.Outliers.Farthest[0].Segment, warning(r.Warnings, "unstable_segment"),
		score(t, reload(t, renamed.Model), customers).Names[7]}
	for _, mention := range mentions {
		if !strings.Contains(mention, "Group ") {
			t.Errorf("%q was not renamed", mention)
		}
	}
	if s.Result.Checks.Flow[0].From != "s1" || s.Model.Segments()[0] != "s1" {
		t.Error("the original changed")
	}
	for words, names := range map[string]map[string]string{
		`no segment "s99"`: {"s99": "x"}, "two segments would be called": {"s1": "S2"}, "needs a name": {"s1": " "},
		"one line": {"s1": "a\nb"}, "at most 80": {"s1": strings.Repeat("x", 81)},
	} {
		_, err := s.Rename(names)
		refused(t, err, words)
	}
}

func TestMergingTheSlicesOfAGroupMakesItStable(t *testing.T) {
	customers, kinds := shop(600, 1)
	s := fit(t, customers, cluster.Config{K: 4})
	var slicesOfOne []string
	for label, kind := range quality.Plurality(s.Labels, kinds) {
		if kind == 0 {
			slicesOfOne = append(slicesOfOne, s.Result.Segments[label].Name)
		}
	}
	merged, err := s.Merge(t.Context(), customers, slicesOfOne, "Regulars")
	if err != nil {
		t.Fatal(err)
	}
	r := merged.Result
	if r.K != 3 || r.Structure != quality.Natural || !slices.Contains(r.Names(), "Regulars") || quality.ARI(kinds, merged.Labels) < 0.95 {
		t.Errorf("got %s segments %+v", r.Structure, r.Segments)
	}
	if !slices.Equal(score(t, reload(t, merged.Model), customers).Labels, merged.Labels) {
		t.Error("the merged model scores differently")
	}

	comparison, err := segmentation.Compare(s, merged)
	if err != nil || len(comparison.Counts) != 4 || slices.Max(comparison.Counts[0]) != s.Result.Segments[0].Size || comparison.ARI > 0.9 {
		t.Errorf("got %+v, %v", comparison, err)
	}
	_, err = s.Merge(t.Context(), customers, []string{"s1", "S1"}, "")
	refused(t, err, "at least two")
	_, err = s.Merge(t.Context(), customers.Take([]int32{0, 1}), []string{"s1", "s2"}, "")
	refused(t, err, "use the file that was segmented")
}

func TestCuttingAgainEqualsFittingAgain(t *testing.T) {
	customers, _ := shop(300, 2)
	config := cluster.Config{Method: "ward", K: 2, NoChecks: true}
	s := &segmentation.Segmentation{Model: reload(t, fit(t, customers, config).Model)}
	config.K = 5
	want := fit(t, customers, config)
	for _, at := range []segmentation.TreeCut{{K: 5}, {Height: want.Result.Tree.Height}} {
		if cut, err := s.Cut(t.Context(), customers, at.K, at.Height); err != nil || !slices.Equal(cut.Labels, want.Labels) {
			t.Errorf("the cut at %+v differs (%v)", at, err)
		}
	}
	_, err := fit(t, customers, cluster.Config{K: 2, NoChecks: true}).Cut(t.Context(), customers, 3, 0)
	refused(t, err, "only a tree")
}

func TestSegmentsBroughtInAColumn(t *testing.T) {
	s := fit(t, csv(t, "id,tier,spend", "a,Gold,90", "b,Basic,10", "c,basic,12", "d,,50", "e,Basic,11"), cluster.Config{SegmentColumn: "Tier"})
	r := s.Result
	if !slices.Equal(r.Names(), []string{"Basic", "Gold", "unassigned"}) || !slices.Equal(s.Labels, []int32{1, 0, 0, 2, 0}) || r.K != 2 || r.Structure != "" {
		t.Errorf("got %v in %+v", s.Labels, r.Segments)
	}
	scores := score(t, reload(t, s.Model), csv(t, "id,tier", "f,GOLD", "g,Diamond"))
	if !slices.Equal(scores.Labels, []int32{1, 2}) || !strings.Contains(warning(scores.Warnings, "unseen_level"), "Diamond") {
		t.Errorf("got %+v", scores)
	}
	if bare := fit(t, csv(t, "id,tier", "a,1", "b,2"), cluster.Config{SegmentColumn: "tier"}); !slices.Equal(reload(t, bare.Model).Segments(), []string{"1", "2"}) {
		t.Errorf("without features, got %v", bare.Result.Names())
	}
}

func TestEraseLeavesNothingOfTheCustomer(t *testing.T) {
	customers, _ := shop(200, 3)
	customers.Column("visits").Numbers[0] = 1e9 // so that the tree's leaves are not numbered as the rows are
	s := fit(t, customers, cluster.Config{Method: "single", K: 199})
	const row = 50
	before := saved(t, s.Model)
	s.Erase([]int{0, row})
	if bytes.Equal(saved(t, s.Model), before) || len(s.Model.ExtremeRows()) > 0 {
		t.Error("the model still holds the rows")
	}
	for i, label := range score(t, reload(t, s.Model), customers).Labels[1:] {
		if changed := label != s.Labels[i+1]; changed != (i+1 == row) {
			t.Errorf("row %d: changed is %v", i+1, changed)
		}
	}
	if slices.ContainsFunc(s.Result.Outliers.Farthest, func(far segmentation.FarRow) bool { return far.Row == 0 }) ||
		slices.ContainsFunc(s.Result.Projection.Points, func(p segmentation.Point) bool { return p.Row == row }) {
		t.Error("the result still shows the rows")
	}
}

// fourGroups are tight, and lie in two pairs: 60 near 50, and 40 near 30, by their sizes.
func fourGroups(t *testing.T) *table.Table {
	random, lines := rand.New(rand.NewPCG(1, 2)), []string{"id,x,y"}
	for group, centre := range [][2]float64{{100, 100}, {100, 130}, {200, 200}, {220, 200}} {
		for range 60 - 10*group {
			lines = append(lines, fmt.Sprintf("c%d,%.2f,%.2f", len(lines), centre[0]+random.NormFloat64(), centre[1]+random.NormFloat64()))
		}
	}
	return csv(t, lines...)
}

func TestCuttingKeepsChosenNames(t *testing.T) {
	customers := fourGroups(t)
	s, err := fit(t, customers, cluster.Config{Method: "ward", K: 3, NoChecks: true}).Rename(map[string]string{"s1": "Far", "s2": "Low", "s3": "High"})
	if err != nil {
		t.Fatal(err)
	}
	partly, _ := s.Rename(map[string]string{"Far": "s1"})
	for _, c := range []struct {
		from *segmentation.Segmentation
		want []string
	}{
		{s, []string{"Low", "High", "Far 1", "Far 2"}},
		{s, []string{"Far", "Low", "High"}},
		{s, []string{"Low + High", "Far"}},
		{partly, []string{"Low", "High", "s3", "s4"}},
	} {
		cut, err := c.from.Cut(t.Context(), customers, len(c.want), 0)
		if err != nil {
			t.Fatal(err)
		}
		if got := reload(t, cut.Model).Segments(); !slices.Equal(got, c.want) || !slices.Equal(cut.Result.Names(), c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestAMergeIsNaturalOnlyIfItsGroupsBelongTogether(t *testing.T) {
	customers := fourGroups(t)
	s := fit(t, customers, cluster.Config{Method: "ward", K: 4})
	for other, want := range map[string]quality.Structure{"s3": quality.Natural, "s1": quality.Reproducible} {
		merged, err := s.Merge(t.Context(), customers, []string{other, "s4"}, "")
		if err != nil {
			t.Fatal(err)
		}
		r := merged.Result
		if r.Structure != want || r.Tree.Branches != 4 || r.Checks.MergedFrom != 4 {
			t.Errorf("%s with s4: %s, %d branches: %s", other, r.Structure, r.Tree.Branches, r.Judgement)
		}
		if slices.ContainsFunc(r.Checks.Flow, func(f segmentation.Flow) bool { return f.To > r.K+1 }) {
			t.Errorf("%s with s4: one more segment gives %+v", other, r.Checks.Flow)
		}
	}
}
