package analysis_test

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"seglift/analysis"
	"seglift/analysis/covariate"
	"seglift/analysis/datafile"
	"seglift/analysis/event"
	"seglift/analysis/event/eventfile"
	"seglift/analysis/outcome"
	"seglift/base/parallel"
	"seglift/design"
	"seglift/table/tablefile"
)

// campaignFiles writes n assignments and n orders, of which most lie outside the window.
func campaignFiles(b *testing.B, n int) (assignments, orders *tablefile.File) {
	random := rand.New(rand.NewPCG(1, 1))
	write := func(header string, row func(w *bufio.Writer, i int)) *tablefile.File {
		path := filepath.Join(b.TempDir(), "data.csv")
		file := must(os.Create(path))
		defer file.Close()
		w := bufio.NewWriter(file)
		fmt.Fprintln(w, header)
		for i := range n {
			row(w, i)
		}
		if err := w.Flush(); err != nil {
			b.Fatal(err)
		}
		f := must(tablefile.Open(path, tablefile.Options{}))
		b.Cleanup(func() { f.Close() })
		return f
	}
	ids := random.Perm(n)
	assignments = write("customer_id,segment,arm", func(w *bufio.Writer, i int) {
		fmt.Fprintf(w, "c%09d,s%d,%s\n", ids[i], 1+random.IntN(4),
			[]design.Action{design.Tailored, design.Generic, design.Holdout}[random.IntN(100)/45])
	})
	orders = write("event_id,customer_id,timestamp,value", func(w *bufio.Writer, i int) {
		when := send.AddDate(0, 0, -150).Add(180 * 24 * time.Hour / time.Duration(n) * time.Duration(i))
		fmt.Fprintf(w, "o%d,c%09d,%s,%.2f\n", i, random.IntN(n), when.Format(time.RFC3339), 40*random.ExpFloat64())
	})
	return assignments, orders
}

func BenchmarkReadout(b *testing.B) {
	for _, n := range []int{1000, 1_000_000, 5_000_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			ctx, p := b.Context(), planOf(b, 4, withHoldout)
			assignments, orders := campaignFiles(b, n)
			b.Run("from files", func(b *testing.B) {
				for b.Loop() {
					enrolment := must(datafile.ReadAssignments(ctx, assignments, p.Protocol(), datafile.Columns{}))
					collector := outcome.NewCollector(p.Protocol(), enrolment, outcome.Rules{})
					must(datafile.AddEvents(ctx, collector, orders, eventfile.Source{}))
					must(analysis.Analyze(ctx, p.Protocol(), enrolment, must(collector.Outcomes(ctx)), longPast))
				}
			})

			var mu sync.Mutex
			var chunks [][]byte
			var spans []event.Span
			must(eventfile.Read(ctx, orders, eventfile.Source{}, func(batch *event.Batch) error {
				chunk, err := batch.Encode()
				mu.Lock()
				defer mu.Unlock()
				chunks, spans = append(chunks, chunk), append(spans, batch.Span())
				return err
			}))
			enrolment := must(datafile.ReadAssignments(ctx, assignments, p.Protocol(), datafile.Columns{}))
			collect := func() *outcome.Outcomes {
				collector := outcome.NewCollector(p.Protocol(), enrolment, outcome.Rules{})
				_ = parallel.Each(ctx, len(chunks), func(i int) error {
					if collector.Needs(spans[i]) {
						collector.Add(must(event.Decode(chunks[i])))
					}
					return nil
				})
				return must(collector.Outcomes(ctx))
			}
			b.Run("from chunks", func(b *testing.B) {
				for b.Loop() {
					must(analysis.Analyze(ctx, p.Protocol(), enrolment, collect(), longPast))
				}
			})

			outcomes, adjusted := collect(), planOf(b, 4, withHoldout, func(p *design.Plan) { p.Adjust = true })
			b.Run("four covariates", func(b *testing.B) {
				known, random := *outcomes, rand.New(rand.NewPCG(1, 2))
				with := planOf(b, 4, withHoldout, func(p *design.Plan) { p.Covariates = []string{"a", "b", "c", "d"} })
				for _, name := range with.Covariates {
					values := make([]float64, n)
					for row := range values {
						values[row] = random.ExpFloat64()
					}
					known.Covariates = append(known.Covariates, covariate.Column{Name: name, Values: values})
				}
				for b.Loop() {
					must(analysis.Analyze(ctx, with.Protocol(), enrolment, &known, longPast))
				}
			})
			b.Run("adjusting", func(b *testing.B) {
				for b.Loop() {
					must(analysis.Analyze(ctx, adjusted.Protocol(), enrolment, outcomes, longPast))
				}
			})
		})
	}
}
