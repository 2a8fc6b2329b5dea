//go:build browser

// Package journeys_test drives Chromium through the web app as its users go through it.
// With SCREENSHOTS set to a folder, it saves there a picture of every page that it inspects.
package journeys_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
)

const patience = 30 * time.Second

// browser is one person's Chromium. Any error in its console fails the test.
type browser struct {
	t         *testing.T
	ctx       context.Context
	downloads string
	// refusals counts the refused requests that the journey has announced, which Chromium logs as errors.
	refusals atomic.Int32
}

func chromium(t *testing.T) string {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Fatal("there is no chromium on PATH; install it, as with: apt-get install chromium")
	return ""
}

func newBrowser(t *testing.T) *browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(chromium(t)), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Env("TZ=Europe/Paris"))
	allocator, stopAllocator := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	ctx, stop := chromedp.NewContext(allocator)
	b := &browser{t: t, ctx: ctx, downloads: t.TempDir()}
	watched := make(chan struct{})
	t.Cleanup(func() {
		stop()
		stopAllocator()
		<-watched
	})
	messages := chromedp.Console(ctx)
	go func() {
		defer close(watched)
		for message, err := range messages {
			if err != nil {
				return
			}
			b.judge(message)
		}
	}()
	b.do(chromedp.EmulateViewport(desktopWidth, screenHeight))
	_, err := chromedp.CallBrowser(ctx, cdpbrowser.SetDownloadBehavior,
		cdpbrowser.SetDownloadBehaviorParams{Behavior: cdpbrowser.SetDownloadBehaviorBehaviorAllow, DownloadPath: b.downloads})
	b.must(err)
	return b
}

// refusalLog matches what is logged of a request that the server refused, or that the browser would not send.
var refusalLog = regexp.MustCompile(`status of 4|ERR_UPLOAD_FILE_CHANGED|^htmx:(afterRequest|sendError)`)

func (b *browser) judge(message chromedp.ConsoleMessage) {
	if message.Type != chromedp.ConsoleError && message.Type != chromedp.ConsoleException {
		return
	}
	if refusalLog.MatchString(message.Text) && b.refusals.Add(-1) >= 0 {
		return
	}
	b.t.Errorf("console: %s (%s)", message.Text, message.URL)
}

func (b *browser) expectRefusal() { b.refusals.Add(1) }

func (b *browser) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	b.must(chromedp.Do(ctx, steps...))
}

func evaluate[T any](b *browser, script string) (T, error) {
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	return chromedp.Run(ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
}

// finders let a script look for things as a person does: among what is visible, by its words.
const finders = `
	const scope = document.querySelector("dialog[open]") ?? document;
	const words = (element) => element.textContent.replace(/\s+/g, " ").trim();
	const named = (selector, text) => {
		const all = [...scope.querySelectorAll(selector)].filter((e) => e.checkVisibility() && !e.ariaHidden && !e.disabled);
		return all.find((e) => words(e) === text) ?? all.find((e) => words(e).startsWith(text));
	};
	const input = (label) => named("label", label)?.control;
	const settled = document.readyState === "complete" && !document.querySelector(".htmx-request, .htmx-settling, [aria-busy=true]");
`

// await repeats a script until the page is at rest and the script returns something. It outlasts a change of page.
func await[T any](b *browser, what, script string, args ...string) T {
	b.t.Helper()
	quoted, _ := json.Marshal(args)
	script = fmt.Sprintf("((args) => { %s if (!settled) return null; return (() => { %s })() || null })(%s)", finders, script, quoted)
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(40 * time.Millisecond) {
		if found, err := evaluate[*T](b, script); err == nil && found != nil {
			return *found
		}
	}
	page, _ := evaluate[string](b, "location.pathname + '\\n' + document.body.innerText")
	b.t.Fatalf("gave up waiting for %s %q on %s", what, args, page)
	return *new(T)
}

func (b *browser) open(address string) {
	b.t.Helper()
	b.do(chromedp.Navigate(address))
}

func (b *browser) address() string {
	return await[string](b, "the address", "return location.href")
}

// sees waits until the page shows each text.
func (b *browser) sees(texts ...string) {
	b.t.Helper()
	await[bool](b, "the text", `return args.every((text) => document.body.innerText.includes(text))`, texts...)
}

// lacks fails if the page has any of the texts, shown or not.
func (b *browser) lacks(texts ...string) {
	b.t.Helper()
	page := await[string](b, "the page", `return document.querySelector("main").textContent`)
	for _, text := range texts {
		if strings.Contains(page, text) {
			b.t.Errorf("%s has %q", b.address(), text)
		}
	}
}

// click presses the link, button, fold or choice with these words, using the mouse.
func (b *browser) click(text string) {
	b.t.Helper()
	b.t.Log("click", text)
	at := await[[2]float64](b, "something to click", `
		const target = named("main a, button, summary", args[0]) ?? named("a, label", args[0]);
		if (!target) return null;
		target.scrollIntoView({ block: "center" });
		const box = target.getClientRects()[0];
		return [box.x + box.width / 2, box.y + box.height / 2];`, text)
	b.do(chromedp.MouseClickXY(at[0], at[1]))
}

// fill types each text into the input whose label comes before it.
func (b *browser) fill(labelsAndTexts ...string) {
	b.t.Helper()
	for i := 0; i < len(labelsAndTexts); i += 2 {
		await[bool](b, "the input", `const found = input(args[0]); found?.focus(); found?.select(); return Boolean(found)`, labelsAndTexts[i])
		b.press(labelsAndTexts[i+1])
	}
}

func (b *browser) press(keys string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(keys))
}

// pick chooses an option by its words, or sets a date, whose keystrokes would depend on the locale.
func (b *browser) pick(label, value string) {
	b.t.Helper()
	await[bool](b, "the choice", `
		const found = input(args[0]);
		if (!found) return false;
		found.value = found.options ? [...found.options].find((option) => option.text.startsWith(args[1])).value : args[1];
		return ["input", "change"].every((type) => found.dispatchEvent(new Event(type, { bubbles: true })));`, label, value)
}

func (b *browser) attach(name, content string) {
	b.t.Helper()
	path := filepath.Join(b.t.TempDir(), name)
	b.must(os.WriteFile(path, []byte(content), 0o600))
	id := await[string](b, "the file input", `return input("File")?.id`)
	b.do(chromedp.SetUploadFiles(chromedp.CSS("#"+id), []string{path}))
}

// download clicks, and returns the path of the file that arrives.
func (b *browser) download(text, extension string) string {
	b.t.Helper()
	b.click(text)
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(40 * time.Millisecond) {
		if arrived, _ := filepath.Glob(filepath.Join(b.downloads, "*."+extension)); len(arrived) > 0 {
			if info, err := os.Stat(arrived[0]); err == nil && info.Size() > 0 {
				path := filepath.Join(b.t.TempDir(), filepath.Base(arrived[0]))
				b.must(os.Rename(arrived[0], path))
				return path
			}
		}
	}
	b.t.Fatalf("%q brought no .%s file", text, extension)
	return ""
}
