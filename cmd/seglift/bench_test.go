//go:build linux

package main

import (
	"bufio"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

var sizes = flag.String("customers", "1000,1000000", "the numbers of customers at which the whole program is timed")

// BenchmarkCommands times each command as a whole process, and reports its peak memory.
func BenchmarkCommands(b *testing.B) {
	atEachSize(b, func(b *testing.B, customers int) {
		for _, c := range []struct{ name, line, output string }{
			{"segment", "segment customers.csv --k 4 --out segments", "summary.txt"},
			{"segment-no-checks", "segment customers.csv --k 4 --no-checks --out segments", "summary.txt"},
			{"score", "score segments/model.json customers.csv", "scores.csv"},
			{"features", "features orders.csv --as-of 2026-03-01", "features.csv"},
			{"design", "design plan.json", "design.txt"},
			{"assign", "assign plan.json segments/segments.csv --seed spring", "assignments.csv"},
			{"analyze", "analyze plan.json --assignments assignments.csv --events orders.csv --confirm-complete", "readout.txt"},
			{"analyze-adjusted", "analyze adjusted.json --assignments assignments.csv --events orders.csv --confirm-complete --customers customers.csv", "readout.txt"},
			{"analyze-flow", "analyze flow.json --assignments assignments.csv --events orders.csv --events sign-ups.csv --confirm-complete", "readout.txt"},
			{"learn", "learn plan.json --assignments assignments.csv --events orders.csv --confirm-complete --customers customers.csv --out learnt", "learnt.txt"},
		} {
			if c.name == "learn" && customers < 100_000 { // too few of them convert to learn from
				continue
			}
			b.Run(c.name, func(b *testing.B) {
				for b.Loop() {
					b.ReportMetric(runCommand(b, c.line, c.output), "peak-MB")
				}
			})
		}
	})
}

func runCommand(b *testing.B, line, output string) (peakMB float64) {
	file, err := os.Create(output)
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	var complaints strings.Builder
	command := exec.Command("seglift", strings.Fields(line)...)
	command.Stdout, command.Stderr = file, &complaints
	if err := command.Run(); err != nil {
		b.Fatal(line, err, complaints.String())
	}
	return float64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
}

const benchmarkPlan = `{"name": "benchmark", "send_at": "2026-03-02T09:00:00Z", "window": "14d", "margin": 40, "extra_cost": 0.3, "segments": [
	{"name": "s1", "baseline": 0.05, "expected_lift": 0.02}, {"name": "s2", "baseline": 0.05, "expected_lift": 0.02},
	{"name": "s3", "baseline": 0.05, "expected_lift": 0.02}, {"name": "s4", "baseline": 0.05, "expected_lift": 0.02}]}`

// atEachSize runs a benchmark in folders that hold plans, triggers, customers.csv with eight numbers and three
// categories, and orders.csv with as many orders as customers, over half a year.
func atEachSize(b *testing.B, benchmark func(b *testing.B, customers int)) {
	for size := range strings.SplitSeq(*sizes, ",") {
		b.Run(size, func(b *testing.B) {
			customers, err := strconv.Atoi(size)
			if err != nil {
				b.Fatal(err)
			}
			b.Chdir(b.TempDir())
			random := rand.New(rand.NewPCG(7, uint64(customers)))
			writeRows(b, "plan.json", benchmarkPlan, 0, nil)
			writeRows(b, "adjusted.json", `{"covariates": ["spend", "orders", "recency_days"], "rule": "best_bet", `+benchmarkPlan[1:], 0, nil)
			writeRows(b, "flow.json", `{"trigger": {"event": "signup", "until": "2026-03-10T00:00:00Z"}, `+benchmarkPlan[1:], 0, nil)
			writeRows(b, "sign-ups.csv", "customer_id,timestamp,event", customers/5, func(i int) string {
				return fmt.Sprintf("c%09d,2026-03-0%dT12:00:00Z,signup", 5*i, 2+i%8)
			})
			writeRows(b, "customers.csv", "customer_id,spend,orders,recency_days,tenure_years,age,visits,discount_share,open_rate,plan,device,region",
				customers, func(i int) string { return customerRow(random, i) })
			start := time.Date(2025, 10, 1, 0, 0, 0, 0, time.UTC)
			writeRows(b, "orders.csv", "order_id,customer_id,timestamp,value", customers, func(i int) string {
				at := start.Add(180 * 24 * time.Hour / time.Duration(customers) * time.Duration(i))
				return fmt.Sprintf("o%d,c%09d,%s,%.2f", i, random.IntN(customers), at.Format(time.RFC3339), 10+60*random.Float64())
			})
			benchmark(b, customers)
		})
	}
}

// customerRow draws from four overlapping groups.
func customerRow(random *rand.Rand, i int) string {
	group := random.IntN(4)
	x := func(column int) float64 { return 1.5*math.Sin(float64((group+1)*(column+2))) + random.NormFloat64() }
	level := func(levels ...string) string { return levels[(group+random.IntN(2))%len(levels)] }
	return fmt.Sprintf("c%09d,%.2f,%.0f,%.0f,%.2f,%.0f,%.0f,%.3f,%.3f,%s,%s,%s", i,
		math.Exp(5+0.6*x(0)), math.Exp(1.5+0.5*x(1)), math.Exp(4+0.5*x(2)), 8+x(3), 50+5*x(4), 30+3*x(5), 0.4+0.05*x(6), 0.4+0.05*x(7),
		level("Basic", "Plus", "Pro"), level("phone", "tablet", "desktop"), level("north", "south", "east", "west"))
}

func writeRows(b *testing.B, name, header string, rows int, row func(i int) string) {
	file, err := os.Create(name)
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	w := bufio.NewWriter(file)
	fmt.Fprintln(w, header)
	for i := range rows {
		fmt.Fprintln(w, row(i))
	}
	if err := w.Flush(); err != nil {
		b.Fatal(err)
	}
}
