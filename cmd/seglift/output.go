package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"seglift/base/problem"
)

// stdout returns where a command's result goes, once the progress bar is out of its way.
func stdout(cmd *cobra.Command) io.Writer {
	statusLine.clear()
	return cmd.OutOrStdout()
}

func printJSON[T any](cmd *cobra.Command, result T) error {
	encoder := json.NewEncoder(stdout(cmd))
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(result)
}

func printWarnings(cmd *cobra.Command, warnings []problem.Warning) {
	statusLine.clear()
	for _, warning := range warnings {
		cmd.PrintErrln("warning:", problem.Annotate(warning.Message, warning.Mentions, flagNamer(cmd)))
	}
}

// flagNamer names a setting by the command's flag for it, if it has one: arm_column is --arm-column, and id_column is --id.
func flagNamer(cmd *cobra.Command) func(problem.Setting) string {
	return func(setting problem.Setting) string {
		dashed := strings.NewReplacer("_", "-").Replace
		if name := setting.Among(func(name string) bool { return cmd.Flag(dashed(name)) != nil }); name != "" {
			return "--" + dashed(name)
		}
		return ""
	}
}

// Work that ends sooner than this shows no progress.
const quietPeriod = 500 * time.Millisecond

var statusLine = progressLine{started: time.Now()}

// progressLine shows long work on standard error: a bar on a terminal, a line per stage in a log.
type progressLine struct {
	started time.Time

	mu    sync.Mutex
	stage string
	bar   *progressbar.ProgressBar
}

func (p *progressLine) show(stage string, fraction float64) {
	if time.Since(p.started) < quietPeriod {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	changed := stage != p.stage
	p.stage = stage
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		if changed {
			fmt.Fprintln(os.Stderr, stage+"...")
		}
		return
	}
	if p.bar == nil {
		p.bar = progressbar.NewOptions(100, progressbar.OptionSetWriter(os.Stderr),
			progressbar.OptionSetPredictTime(false), progressbar.OptionThrottle(50*time.Millisecond))
		changed = true
	}
	if changed {
		p.bar.Describe(stage)
	}
	_ = p.bar.Set(min(int(100*fraction), 99)) // at 100 the bar would stop for good, with stages still to come
}

func (p *progressLine) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bar != nil {
		_ = p.bar.Clear()
		p.bar = nil
	}
}
