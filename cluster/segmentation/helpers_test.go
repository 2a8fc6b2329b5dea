package segmentation_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"seglift/base/problem"
	"seglift/cluster"
	"seglift/cluster/segmentation"
	"seglift/table"
	"seglift/table/tablefile"
)

func fit(t testing.TB, customers *table.Table, config cluster.Config) *segmentation.Segmentation {
	t.Helper()
	s, err := segmentation.Fit(t.Context(), customers, config)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func score(t testing.TB, model *cluster.Model, customers *table.Table) *cluster.Scores {
	t.Helper()
	scores, err := model.Score(t.Context(), customers, time.Time{})
	if err != nil {
		t.Fatal(err)
	}
	return scores
}

func saved(t testing.TB, model *cluster.Model) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := model.Save(&file); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func reload(t testing.TB, model *cluster.Model) *cluster.Model {
	t.Helper()
	loaded, err := cluster.Load(bytes.NewReader(saved(t, model)))
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

func read(t testing.TB, file *tablefile.File, err error) *table.Table {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	customers, err := file.Read(t.Context(), tablefile.Want{})
	if err != nil {
		t.Fatal(err)
	}
	return customers
}

// csv reads lines of text as a customer file.
func csv(t testing.TB, lines ...string) *table.Table {
	t.Helper()
	file, err := tablefile.OpenReader(strings.NewReader(strings.Join(lines, "\n")+"\n"), "customers.csv", tablefile.Options{})
	return read(t, file, err)
}

// planted is a reference table without its last column, which holds the true groups.
type planted struct {
	*table.Table
	truth []float64
	k     int
}

func reference(t testing.TB, name string) planted {
	t.Helper()
	file, err := tablefile.Open("../../testdata/tables/"+name+".csv", tablefile.Options{})
	customers := read(t, file, err)
	last := len(customers.Columns) - 1
	p := planted{Table: customers, truth: customers.Columns[last].Numbers}
	customers.Columns = customers.Columns[:last]
	for _, group := range p.truth {
		if group >= float64(p.k) {
			p.k = int(group) + 1
		}
	}
	return p
}

// numbers returns a table with the columns x0, x1, …
func numbers(rows [][]float64) *table.Table {
	t := &table.Table{Name: "numbers", IDs: table.RowNumbers(len(rows))}
	for j := range rows[0] {
		values := make([]float64, len(rows))
		for i, row := range rows {
			values[i] = row[j]
		}
		t.Columns = append(t.Columns, table.NumberColumn("x"+strconv.Itoa(j), values))
	}
	return t
}

func draw(n int, row func() []float64) [][]float64 {
	rows := make([][]float64, n)
	for i := range rows {
		rows[i] = row()
	}
	return rows
}

func blob(random *rand.Rand, n int, spread float64, centre ...float64) [][]float64 {
	return draw(n, func() []float64 {
		row := slices.Clone(centre)
		for j := range row {
			row[j] += spread * random.NormFloat64()
		}
		return row
	})
}

// runs returns so many 0s, so many 1s, and so on.
func runs(sizes ...int) (labels []int32) {
	for label, size := range sizes {
		labels = append(labels, slices.Repeat([]int32{int32(label)}, size)...)
	}
	return labels
}

// shop returns customers of three kinds, and the kind of each: regulars, lapsed customers and big spenders on the Pro plan.
func shop(n int, seed uint64) (*table.Table, []int32) {
	random := rand.New(rand.NewPCG(seed, 0))
	means := map[string][3]float64{"spend": {4.5, 3, 7}, "orders": {2.5, 0.7, 3}, "recency_days": {2.5, 5.5, 2.5}, "visits": {3.5, 1.5, 3.5}}
	kinds, plans, regions := make([]int32, n), make([]string, n), make([]string, n)
	for i := range kinds {
		kinds[i] = []int32{0, 0, 0, 1, 1, 2}[random.IntN(6)]
		plans[i] = []string{"Basic", "Basic", "Pro"}[kinds[i]]
		if random.IntN(5) == 0 {
			plans[i] = "Plus"
		}
		regions[i] = []string{"north", "south", "east", "west"}[random.IntN(4)]
	}
	t := &table.Table{Name: "shop", IDs: table.RowNumbers(n)}
	for _, name := range []string{"spend", "orders", "recency_days", "visits"} {
		values, mean := make([]float64, n), means[name]
		for i := range values {
			values[i] = math.Round(math.Exp(mean[kinds[i]] + 0.35*random.NormFloat64()))
		}
		t.Columns = append(t.Columns, table.NumberColumn(name, values))
	}
	t.Columns = append(t.Columns, table.TextColumn("plan", plans), table.TextColumn("region", regions))
	return t, kinds
}

// warning returns the message with the given code, or "".
func warning(warnings []problem.Warning, code string) string {
	if i := slices.IndexFunc(warnings, func(w problem.Warning) bool { return w.Code == code }); i >= 0 {
		return warnings[i].Message
	}
	return ""
}

func refused(t testing.TB, err error, words string) {
	t.Helper()
	if problem.KindOf(err) == problem.Internal || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want a refusal with %q", err, words)
	}
}

func near(t testing.TB, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v within %v", what, got, want, tolerance)
	}
}
