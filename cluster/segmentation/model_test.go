package segmentation_test

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"seglift/cluster"
	"seglift/cluster/feature"
	"seglift/table"
	"seglift/table/tablefile"
)

var addModels = flag.Bool("add-models", false, "save a model of each method that testdata/models lacks")

func fixtureCustomers(t *testing.T) *table.Table {
	file, err := tablefile.Open("../testdata/models/customers.csv", tablefile.Options{})
	return read(t, file, err)
}

func scoredCSV(t *testing.T, model *cluster.Model, customers *table.Table) []byte {
	var out bytes.Buffer
	scores := score(t, model, customers)
	if err := cluster.WriteSegments(&out, customers, scores.Names, scores.Labels, nil); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// Users keep models for years. The files in testdata/models are never rewritten: a new format adds its own.
func TestModelsOfEveryVersionScoreAsTheyDid(t *testing.T) {
	customers := fixtureCustomers(t)
	for name, config := range map[string]cluster.Config{
		"kmeans": {K: 3}, "kmodes": {Method: "kmodes", K: 3}, "kprototypes": {Method: "kprototypes", K: 3}, "ward": {Method: "ward", K: 3},
		"gmm": {Method: "gmm", K: 2, Features: []string{"spend", "last_order"}}, "dbscan": {Method: "dbscan", Features: []string{"spend", "last_order"}},
		"medoids": {Distance: "gower", K: 3}, "graph": {Method: "graph", K: 2}, "column": {SegmentColumn: "plan"},
	} {
		path := "../testdata/models/v1-" + name
		if _, err := os.Stat(path + ".json"); err != nil && *addModels {
			model := fit(t, customers, config).Model
			if os.WriteFile(path+".json", saved(t, model), 0o666) != nil || os.WriteFile(path+".csv", scoredCSV(t, model, customers), 0o666) != nil {
				t.Fatal("cannot write", path)
			}
		}
	}
	paths, _ := filepath.Glob("../testdata/models/*.json")
	if len(paths) == 0 {
		t.Fatal("there are no saved models")
	}
	for _, path := range paths {
		file, _ := os.ReadFile(path)
		model, err := cluster.Load(bytes.NewReader(file))
		if err != nil {
			t.Fatal(path, err)
		}
		if want, _ := os.ReadFile(strings.TrimSuffix(path, "json") + "csv"); !bytes.Equal(scoredCSV(t, model, customers), want) {
			t.Errorf("%s scores differently", path)
		}
	}
}

func TestLoadRefusesWhatItCannotUse(t *testing.T) {
	file, err := os.ReadFile("../testdata/models/v1-kmeans.json")
	if err != nil {
		t.Fatal(err)
	}
	whole := string(file)
	for text, words := range map[string]string{
		"customer_id,segment\n": "not a whole seglift model",
		whole[:len(whole)/2]:    "not a whole seglift model",
		strings.Replace(whole, `"version":1`, `"version":3`, 1):        "upgrade seglift",
		strings.Replace(whole, `"parts":[0]`, `"parts":[7]`, 1):        "does not match the fit",
		strings.Replace(whole, `"method":"kmeans"`, `"method":"x"`, 1): "settings",
		strings.Replace(whole, `"scale":`, `"scales":`, 1):             "is incomplete",
		strings.Replace(whole, `"centres":[[`, `"centres":[[1,`, 1):    "where the features give",
	} {
		_, err := cluster.Load(strings.NewReader(text))
		refused(t, err, words)
	}
}

func TestAnUnseenLevelIsScoredAndReported(t *testing.T) {
	customers := csv(t, "id,spend,plan", "a,10,basic", "b,12,basic", "c,90,pro", "d,95,pro")
	for _, config := range []cluster.Config{{}, {Method: "kprototypes"}, {Distance: "gower"}, {Columns: []feature.Choice{{Column: "plan", Levels: []string{"basic", "pro"}}}}} {
		config.K = 2
		scores := score(t, fit(t, customers, config).Model, csv(t, "ID,Plan,Spend", "e,Enterprise,99", "f,PRO,", "g,enterprise,9"))
		if !slices.Equal(scores.Labels, []int32{1, 1, 0}) || warning(scores.Warnings, "missing_values") == "" ||
			!strings.Contains(strings.ToLower(warning(scores.Warnings, "unseen_level")), `"enterprise" for 2 customers`) {
			t.Errorf("%+v: got %+v", config, scores)
		}
	}
}

func TestLaterCustomersMayBeTheFirstNoise(t *testing.T) {
	s := fit(t, csv(t, "x", "1", "1.1", "1.2", "5", "5.1"), cluster.Config{Method: "dbscan", Eps: 0.5, MinSamples: 2})
	if scores := score(t, s.Model, csv(t, "x", "3", "5")); !slices.Equal(scores.Names, []string{"s1", "s2", "noise"}) || !slices.Equal(scores.Labels, []int32{2, 1}) {
		t.Errorf("got %+v", scores)
	}
}

func TestProbabilitiesFollowTheSegments(t *testing.T) {
	p := reference(t, "unequal")
	s := fit(t, p.Table, cluster.Config{Method: "gmm", K: 3, NoChecks: true})
	columns, err := s.Model.Probabilities(t.Context(), p.Table, time.Time{})
	if err != nil {
		t.Fatal(err)
	}
	for row, label := range s.Labels {
		own := []float32{columns[0][row], columns[1][row], columns[2][row]}
		near(t, "the sum", float64(own[0]+own[1]+own[2]), 1, 1e-5)
		if own[label] != slices.Max(own) {
			t.Fatalf("row %d is in segment %d, with probabilities %v", row, label, own)
		}
	}
}
