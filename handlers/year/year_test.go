//go:build linux

// Package year times the service on an installation that has a year's history.
package year

import (
	"flag"
	"log/slog"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime/pprof"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"seglift/base/parallel"
	"seglift/handlers"
	"seglift/internal/app"
	"seglift/internal/app/apptest"
	"seglift/internal/auth"
	"seglift/internal/jobs"
	"seglift/storage"
	"seglift/storage/storagetest"
)

var (
	sizes    = flag.String("customers", "1000,1000000", "the numbers of customers at which the service is timed")
	profiles = flag.String("profiles", "", "an absolute `folder` for a CPU profile of each step")
)

const (
	day = 24 * time.Hour
	// The history is twelve months. The next is timed through the API, and the last through the pages.
	history, months = 12, 14
)

// BenchmarkYear runs a programme for a year, with a new version of the list, a test, a roll-out, a flow, orders and
// unsubscribes in each month. It then reports the seconds that each step of a month takes.
func BenchmarkYear(b *testing.B) {
	// The server's own command does these two.
	parallel.MakeRoom(jobs.HeavyAtOnce)
	_, _ = memlimit.Set(memlimit.WithProvider(memlimit.ApplyFallback(memlimit.FromCgroup, memlimit.FromSystem)), memlimit.WithRatio(0.85))
	for size := range strings.SplitSeq(*sizes, ",") {
		b.Run(size, func(b *testing.B) {
			customers, err := strconv.Atoi(size)
			if err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				b.Chdir(b.TempDir())
				s := &installation{client: &client{b: b}, shop: newShop(b, customers), location: storagetest.Location(b)}
				s.clock.Set(startOf(0))
				s.start()
				s.begin()
				for s.month = 1; s.month <= months; s.month++ {
					s.runMonth()
				}
				s.stop()
				b.ReportMetric(s.peakMB(), "peak-MB")
				if file, err := os.Stat(s.location); err == nil { // not on PostgreSQL
					b.ReportMetric(float64(file.Size())/1e6, "database-MB")
				}
			}
		})
	}
}

func startOf(month int) time.Time { return time.Date(2026, time.Month(month), 1, 6, 0, 0, 0, time.UTC) }

// installation is a server on a database that outlasts it, and what the programme has made there so far.
type installation struct {
	*client
	shop     *shop
	location string
	clock    apptest.Clock
	app      *app.App
	stop     func()

	month          int
	list, segments string   // the ids of the first version, and of the segments that were frozen on it
	rolledOut      []string // the paths of the earlier months' tests
}

// start starts a server, with nothing in memory.
func (s *installation) start() {
	db, err := storage.Open(s.b.Context(), s.location, storage.Options{Now: s.clock.Now})
	s.check(err)
	log := slog.New(slog.NewTextHandler(s.b.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	a, err := app.New(db, app.Options{Log: log})
	s.check(err)
	accounts := auth.New(db)
	handler, err := handlers.New(db, a, accounts, handlers.Options{Log: log})
	s.check(err)
	s.key, err = accounts.CreateKey(s.b.Context(), "Benchmark "+strconv.Itoa(s.month), auth.AdminScope)
	s.check(err)
	s.check(a.Start(s.b.Context()))
	server := httptest.NewServer(handler)
	s.app, s.url = a, server.URL
	s.stop = func() {
		server.Close()
		a.Close()
		s.check(db.Close())
	}
}

// step does something that the programme needs in every month: through the API, or in the last month through the pages.
func (s *installation) step(name string, api, pages func()) {
	switch {
	case s.month == months && pages != nil:
		s.time(name+"-page", pages)
	case s.month == history+1:
		s.time(name+"-api", api)
	default:
		api()
	}
}

// look is a step that later months do not need, so the history leaves it out. Either way of doing it may be nil.
func (s *installation) look(name string, api, pages func()) {
	if s.month == history+1 && api != nil || s.month == months && pages != nil {
		s.step(name, api, pages)
	}
}

func (s *installation) time(name string, work func()) {
	if *profiles != "" {
		file, err := os.Create(filepath.Join(*profiles, name))
		s.check(err)
		defer file.Close()
		s.check(pprof.StartCPUProfile(file))
		defer pprof.StopCPUProfile()
	}
	start := time.Now()
	work()
	s.b.ReportMetric(time.Since(start).Seconds(), name+"-s")
}

// peakMB is the most memory that the process has held, the client's included.
func (s *installation) peakMB() float64 {
	var usage syscall.Rusage
	s.check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return float64(usage.Maxrss) / 1024
}
