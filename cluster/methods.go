package cluster

import (
	"slices"

	"seglift/base/human"
	"seglift/cluster/dbscan"
	"seglift/cluster/feature"
	"seglift/cluster/graph"
	"seglift/cluster/hierarchy"
	"seglift/cluster/kmeans"
	"seglift/cluster/medoids"
	"seglift/cluster/mixture"
	"seglift/cluster/space"
)

// MethodInfo describes a method to someone choosing one.
type MethodInfo struct {
	Name   string `json:"name"`
	Title  string `json:"title"`
	Use    string `json:"use"`     // when to choose it
	Tree   bool   `json:"tree"`    // it can be cut again without refitting
	Gower  bool   `json:"gower"`   // it can use Gower distance
	TakesK bool   `json:"takes_k"` // false when it finds its own number of segments
}

// method is an entry of the registry.
type method struct {
	MethodInfo
	layout feature.Layout // one-hot by default
	// centred methods put each customer with the nearest centre, and so may spend one on a few strays.
	centred bool
	// checkRows is how many customers the checks refit, dozens of times.
	checkRows int
	settings  func(Config) space.Method
	empty     func() space.Model // to load a saved model into
}

// The methods that other code refers to by name.
const (
	KMeansMethod     = "kmeans"
	MixtureMethod    = "gmm"
	SingleMethod     = "single"
	GraphMethod      = "graph"
	PrototypesMethod = "kprototypes"
	MedoidsMethod    = "medoids"
	AutoMethod       = "auto"
	ColumnMethod     = "column" // segments brought in a column
	LearntMethod     = "learnt" // segments learnt from a test
)

var registry = []method{
	centroidMethod(KMeansMethod, "k-means", "round groups of similar spread; the default", feature.OneHot, false),
	{MethodInfo: MethodInfo{Name: AutoMethod, Title: "Automatic", Use: "k-means, unless a symptom that it states calls for another", Gower: true, TakesK: true}},
	centroidMethod("minibatch", "Mini-batch k-means", "k-means, a little rougher and faster on millions", feature.OneHot, true),
	treeMethod(hierarchy.Ward, "Ward linkage", "a tree of compact groups, to cut at any level"),
	treeMethod(hierarchy.Average, "Average linkage", "a tree that allows groups of unequal size"),
	treeMethod(hierarchy.Complete, "Complete linkage", "a tree of groups with a small diameter"),
	treeMethod(hierarchy.Single, "Single linkage", "a tree of groups with clear space between them"),
	{
		MethodInfo: MethodInfo{Name: MixtureMethod, Title: "Gaussian mixture", Use: "groups of unequal spread or tilt; gives probabilities", TakesK: true},
		checkRows:  3000,
		settings: func(c Config) space.Method {
			return mixture.Config{K: c.K, Restarts: c.Restarts, Seed: uint64(c.Seed)}
		},
		empty: func() space.Model { return new(mixture.Model) },
	},
	{
		MethodInfo: MethodInfo{Name: "dbscan", Title: "DBSCAN", Use: "dense groups of any shape, with the rest left as noise", Gower: true},
		checkRows:  3000,
		settings:   func(c Config) space.Method { return dbscan.Config{Eps: c.Eps, MinSamples: c.MinSamples} },
		empty:      func() space.Model { return new(dbscan.Model) },
	},
	{
		MethodInfo: MethodInfo{Name: GraphMethod, Title: "Neighbour graph", Use: "k groups of any shape, such as rings and chains", Gower: true, TakesK: true},
		checkRows:  2000,
		settings:   func(c Config) space.Method { return graph.Config{K: c.K, Seed: uint64(c.Seed)} },
		empty:      func() space.Model { return new(graph.Model) },
	},
	centroidMethod("kmodes", "k-modes", "tables of categories only", feature.Modes, false),
	centroidMethod(PrototypesMethod, "k-prototypes", "tables of mostly categories, with some numbers", feature.Mixed, false),
	{
		MethodInfo: MethodInfo{Name: MedoidsMethod, Title: "k-medoids", Use: "each segment centred on a real customer", Gower: true, TakesK: true},
		centred:    true,
		checkRows:  2000,
		settings: func(c Config) space.Method {
			return medoids.Config{K: c.K, Restarts: c.Restarts, Seed: uint64(c.Seed)}
		},
		empty: func() space.Model { return new(medoids.Model) },
	},
}

func centroidMethod(name, title, use string, layout feature.Layout, miniBatch bool) method {
	return method{
		MethodInfo: MethodInfo{Name: name, Title: title, Use: use, TakesK: true},
		layout:     layout,
		centred:    true,
		checkRows:  10_000,
		settings: func(c Config) space.Method {
			return kmeans.Config{K: c.K, Restarts: c.Restarts, Seed: uint64(c.Seed), MiniBatch: miniBatch}
		},
		empty: func() space.Model { return new(kmeans.Model) },
	}
}

func treeMethod(linkage hierarchy.Linkage, title, use string) method {
	return method{
		MethodInfo: MethodInfo{Name: string(linkage), Title: title, Use: use, Tree: true, Gower: linkage != hierarchy.Ward, TakesK: true},
		checkRows:  3000,
		settings: func(c Config) space.Method {
			return hierarchy.Config{Linkage: linkage, K: c.K, Height: c.Height, Seed: uint64(c.Seed)}
		},
		empty: func() space.Model { return new(hierarchy.Model) },
	}
}

// Methods lists the methods, the default first.
func Methods() []MethodInfo {
	infos := make([]MethodInfo, len(registry))
	for i, m := range registry {
		infos[i] = m.MethodInfo
	}
	return infos
}

func findMethod(name string) *method {
	if i := slices.IndexFunc(registry, func(m method) bool { return m.Name == name }); i >= 0 {
		return &registry[i]
	}
	return nil
}

func methodNames(such func(MethodInfo) bool) string {
	var names []string
	for _, m := range Methods() {
		if such(m) {
			names = append(names, m.Name)
		}
	}
	return human.List(names, "or")
}
