//go:build browser

package journeys_test

import (
	_ "embed"
	"os"
	"path/filepath"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

const (
	desktopWidth = 1360
	phoneWidth   = 390
	screenHeight = 900
)

//go:embed testdata/axe-core/axe.min.js
var axeCore string

const seriousFindings = `axe.run().then(({ violations }) => violations
	.filter(({ impact }) => impact === "serious" || impact === "critical")
	.flatMap(({ id, nodes }) => nodes.map((node) => id + " at " + node.target + ": " + node.failureSummary)))`

// A wide table of figures may scroll, but nobody looks there for a button or a result.
const hiddenInTables = `[...document.querySelectorAll(".table :is(button, .button), .results td")]
	.filter((e) => e.checkVisibility() && e.getBoundingClientRect().right > e.closest(".table").getBoundingClientRect().right + 1)
	.map((e) => e.textContent)`

// inspect checks the page as it stands, on a light desktop and on a dark phone: its charts are drawn,
// it fits the screen, it asked no other host for anything, and axe-core has no serious finding.
func (b *browser) inspect(name string) {
	b.t.Helper()
	b.t.Log("inspect", name)
	await[bool](b, "the page to settle", "return true")
	_, err := evaluate[bool](b, axeCore+";true")
	b.must(err)
	b.inspectAt(name+"-phone", phoneWidth, "dark")
	b.inspectAt(name, desktopWidth, "light")

	foreign, err := evaluate[[]string](b, `performance.getEntriesByType("resource").map((r) => r.name).filter((url) => !url.startsWith(location.origin))`)
	if b.must(err); len(foreign) > 0 {
		b.t.Errorf("%s loaded %v", name, foreign)
	}
}

func (b *browser) inspectAt(name string, width int64, scheme string) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{
		{Name: "prefers-color-scheme", Value: scheme}, {Name: "prefers-reduced-motion", Value: "reduce"},
	}})
	b.must(err)
	b.do(chromedp.EmulateViewport(width, screenHeight))
	await[bool](b, "the charts of "+name, `return [...document.querySelectorAll("[data-chart]")]
		.every((chart) => chart.querySelector("svg")?.getAttribute("width") === String(chart.clientWidth))`)

	if overflow := await[[1]int](b, "its width", "return [document.documentElement.scrollWidth - innerWidth]"); overflow[0] > 0 {
		b.t.Errorf("%s is %d pixels too wide", name, overflow[0])
	}
	hidden, err := evaluate[[]string](b, hiddenInTables)
	if b.must(err); len(hidden) > 0 {
		b.t.Errorf("%s shows %q only after scrolling sideways", name, hidden)
	}
	findings, err := evaluate[[]string](b, seriousFindings)
	b.must(err)
	for _, finding := range findings {
		b.t.Errorf("%s: %s", name, finding)
	}
	if folder := os.Getenv("SCREENSHOTS"); folder != "" {
		await[bool](b, "the top of the page", "scrollTo(0, 0); return true")
		picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
		b.must(err)
		b.must(os.WriteFile(filepath.Join(folder, name+".png"), picture, 0o600))
	}
}
