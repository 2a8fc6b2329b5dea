package segmentation

import (
	"fmt"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/cluster/quality"
)

// Comparison crosses two segmentations of the same customers.
type Comparison struct {
	Rows     []string `json:"rows"`    // the first one's segments
	Columns  []string `json:"columns"` // the second one's
	Counts   [][]int  `json:"counts"`
	ARI      float64  `json:"ari"` // 1 for the same division, about 0 for unrelated ones
	Sentence string   `json:"sentence"`
}

// Compare crosses two segmentations of the same rows. It needs their results and labels, and no models.
func Compare(a, b *Segmentation) (*Comparison, error) {
	const maxCounts = 1_000_000
	if len(a.Labels) != len(b.Labels) {
		return nil, problem.Invalid.Errorf("one segmentation has %s and the other %s; compare two of the same table",
			human.Quantity(len(a.Labels), "customer"), human.Count(len(b.Labels)))
	}
	c := &Comparison{Rows: a.Result.Names(), Columns: b.Result.Names()}
	if len(c.Rows)*len(c.Columns) > maxCounts {
		return nil, problem.TooLarge.Errorf("%s against %s are too many to compare; choose a segmentation with fewer",
			human.Quantity(len(c.Rows), "segment"), human.Count(len(c.Columns)))
	}
	for range c.Rows {
		c.Counts = append(c.Counts, make([]int, len(c.Columns)))
	}
	for row, label := range a.Labels {
		c.Counts[label][b.Labels[row]]++
	}
	c.ARI = quality.ARI(a.Labels, b.Labels)
	verdict := "have little in common"
	switch {
	case c.ARI >= 0.9:
		verdict = "are nearly the same"
	case c.ARI >= 0.65:
		verdict = "largely agree"
	case c.ARI >= 0.3:
		verdict = "agree in part"
	}
	c.Sentence = fmt.Sprintf("The two segmentations %s: their agreement is %.2f, where 1 is identical and 0 is chance.", verdict, c.ARI)
	return c, nil
}
