package segmentreport

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"seglift/base/human"
	"seglift/cluster/segmentation"
	"seglift/internal/report"
)

// Charts returns the diagnostic charts that this segmentation has figures for.
func (s Segmentation) Charts() []report.Chart {
	var charts []report.Chart
	if s.Result.Projection != nil {
		charts = append(charts, s.projectionChart())
	}
	if checks := s.Result.Checks; checks != nil {
		if len(checks.Flow) > 0 {
			charts = append(charts, s.flowChart())
		}
		if len(checks.ByK) > 1 {
			charts = append(charts, s.silhouetteChart(), s.inertiaChart())
		}
	}
	if density := s.Result.Density; density != nil && len(density.KDistances) > 1 {
		charts = append(charts, kDistanceChart(density))
	}
	return charts
}

func (s Segmentation) projectionChart() report.Chart {
	type centre struct {
		Name  string  `json:"name"`
		X     float64 `json:"x"`
		Y     float64 `json:"y"`
		count int
	}
	projection := s.Result.Projection
	points := make([][3]float64, len(projection.Points))
	centres := make([]centre, len(s.Result.Segments))
	for i, point := range projection.Points {
		x, y := math.Round(1e3*float64(point.X))/1e3, math.Round(1e3*float64(point.Y))/1e3
		points[i] = [3]float64{x, y, float64(s.series(int(point.Segment)))}
		c := &centres[point.Segment]
		c.Name = s.Result.Segments[point.Segment].Name
		c.count++
		c.X += (x - c.X) / float64(c.count)
		c.Y += (y - c.Y) / float64(c.count)
	}
	centres = slices.DeleteFunc(centres, func(c centre) bool { return c.count == 0 })
	table := report.NewTable("Segment", "Customers drawn", "Centre, across", "Centre, up")
	for _, c := range centres {
		table.Add(c.Name, human.Count(c.count), human.Number(c.X), human.Number(c.Y))
	}
	return report.Chart{
		Kind: "projection", Title: "Map of the customers", Table: table,
		Caption: fmt.Sprintf("Similar customers lie close together. A flat map shows %s of their differences, "+
			"so distinct segments may overlap here.",
			human.Share(projection.Explained)),
		Note: "Across: " + projection.XLabel + human.If(projection.YLabel != "", ". Up: "+projection.YLabel, "") + ".",
		Values: struct {
			Points  [][3]float64 `json:"points"`
			Centres []centre     `json:"centres"`
		}{points, centres},
	}
}

type flowValues struct {
	Links []flowLink `json:"links"`
}

type flowLink struct {
	From   string  `json:"from"`
	To     string  `json:"to"`
	Share  float64 `json:"share"` // of all customers
	Series int     `json:"series"`
}

func (s Segmentation) flowChart() report.Chart {
	var values flowValues
	table := report.NewTable("Segment", "Goes to", "Share of its customers")
	for i, segment := range s.Result.Segments {
		for _, flow := range s.Result.Checks.Flow {
			if flow.From == segment.Name {
				to := fmt.Sprint("New ", flow.To)
				values.Links = append(values.Links, flowLink{flow.From, to, flow.Share * segment.Share, s.series(i)})
				table.Add(flow.From, to, human.Share(flow.Share))
			}
		}
	}
	return report.Chart{
		Kind: "flow", Title: "With one more segment", Values: values, Table: table,
		Caption: fmt.Sprintf("Where customers would go with %d segments. One clean split is a good sign; "+
			"a reshuffle means that the borders are arbitrary.", s.Result.K+1),
	}
}

type byKValues struct {
	Lines  []byKLine `json:"lines"`
	Chosen int       `json:"chosen"`
	Label  string    `json:"label"`
}

type byKLine struct {
	Name      string       `json:"name"`
	Points    [][2]float64 `json:"points"`
	Reference bool         `json:"reference"`
}

func (s Segmentation) line(name string, reference bool, value func(segmentation.KPoint) *float64) byKLine {
	line := byKLine{Name: name, Reference: reference, Points: [][2]float64{}}
	for _, point := range s.Result.Checks.ByK {
		if y := value(point); y != nil {
			line.Points = append(line.Points, [2]float64{float64(point.K), *y})
		}
	}
	return line
}

// fittedK is how many segments the method found, before any were merged.
func (s Segmentation) fittedK() int { return cmp.Or(s.Result.Checks.MergedFrom, s.Result.K) }

func (s Segmentation) mergeNote() string {
	if s.fittedK() == s.Result.K {
		return ""
	}
	return fmt.Sprintf("The line is of the method's own segments, "+
		"and the mark is at the %d that were merged into these %d. These have a separation of %s.",
		s.fittedK(), s.Result.K, report.Optional(s.Result.Silhouette, human.Number))
}

func (s Segmentation) silhouetteChart() report.Chart {
	table := report.NewTable("Segments", "Your customers", "Data with no groups")
	for _, point := range s.Result.Checks.ByK {
		table.Add(human.Count(point.K), report.Optional(point.Silhouette, human.Number),
			report.Optional(point.NullSilhouette, human.Number))
	}
	return report.Chart{
		Kind: "byK", Title: "Separation by number of segments", Table: table,
		Caption: "Higher is more distinct. Real groups stand well above what data with no groups in it scores.",
		Note:    s.mergeNote(),
		Values: byKValues{Chosen: s.fittedK(), Label: "Silhouette", Lines: []byKLine{
			s.line("Your customers", false, func(p segmentation.KPoint) *float64 { return p.Silhouette }),
			s.line("Data with no groups", true, func(p segmentation.KPoint) *float64 { return p.NullSilhouette }),
		}},
	}
}

func (s Segmentation) inertiaChart() report.Chart {
	table := report.NewTable("Segments", "Inertia")
	for _, point := range s.Result.Checks.ByK {
		table.Add(human.Count(point.K), human.Number(point.Inertia))
	}
	return report.Chart{
		Kind: "byK", Title: "Spread by number of segments", Table: table,
		Caption: "How much customers still differ within their segments. Where the line flattens, one more segment adds little.",
		Note:    s.mergeNote(),
		Values: byKValues{Chosen: s.fittedK(), Label: "Inertia", Lines: []byKLine{
			s.line("", false, func(p segmentation.KPoint) *float64 { return &p.Inertia }),
		}},
	}
}

func kDistanceChart(density *segmentation.Density) report.Chart {
	table := report.NewTable("Share of customers", "Distance")
	for tenth := range 11 {
		table.Add(human.Share(float64(tenth)/10), human.Number(density.KDistances[tenth*(len(density.KDistances)-1)/10]))
	}
	return report.Chart{
		Kind: "kDistance", Title: "Distance to neighbours (k-distance)", Table: table,
		Caption: fmt.Sprintf("How far each customer must look to find a crowd of %d. The radius, %s, belongs where the curve turns upward.",
			density.MinSamples, human.Number(density.Eps)),
		Values: struct {
			Distances []float64 `json:"distances"`
			Eps       float64   `json:"eps"`
		}{density.KDistances, density.Eps},
	}
}

// Dendrogram is a tree's chart, and the range of its movable cut.
type Dendrogram struct {
	Chart         report.Chart
	K, MinK, MaxK int
}

// Tree returns the dendrogram, or nil if the method builds no tree.
func (s Segmentation) Tree() *Dendrogram {
	tree := s.Result.Tree
	if tree == nil || len(tree.Cuts) == 0 {
		return nil
	}
	cuts := slices.SortedFunc(slices.Values(tree.Cuts), func(a, b segmentation.TreeCut) int { return cmp.Compare(a.K, b.K) })
	table := report.NewTable("Segments", "Height of the cut", "Gap between joins")
	for _, cut := range cuts {
		table.Add(human.Count(cut.K), human.Number(cut.Height), human.Number(cut.Gap))
	}
	branches := cmp.Or(tree.Branches, s.Result.K) // older results do not say
	return &Dendrogram{K: branches, MinK: cuts[0].K, MaxK: cuts[len(cuts)-1].K, Chart: report.Chart{
		Kind: "dendrogram", Title: "Family tree of the segments", Table: table,
		Caption: "Groups join from the bottom up, the most alike first. Drag the dashed line or the slider: " +
			"a good cut crosses long branches.",
		Values: struct {
			Nodes    []segmentation.Node    `json:"nodes"`
			Cuts     []segmentation.TreeCut `json:"cuts"`
			Branches int                    `json:"branches"`
			Segments int                    `json:"segments"`
		}{tree.Nodes, cuts, branches, s.Result.K},
	}}
}
