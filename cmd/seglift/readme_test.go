package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// TestReadme runs the README's command-line example as it is written there.
func TestReadme(t *testing.T) {
	readme, err := os.ReadFile("../../README.md")
	if err != nil {
		t.Fatal(err)
	}
	example := regexp.MustCompile("(?s)```yaml\n(.*?)```\n+```sh\n(.*?)```").FindStringSubmatch(string(readme))
	if example == nil {
		t.Fatal("the README has no plan followed by commands")
	}
	var customers, orders strings.Builder
	customers.WriteString("customer_id,spend,visits\n")
	orders.WriteString("customer_id,timestamp\n")
	for i := range 3000 {
		fmt.Fprintf(&customers, "c%d,%d,%d\n", i, 100+200*(i%2)+i%31, 3+8*(i%2)+i%3)
		if i%11 == 0 {
			fmt.Fprintf(&orders, "c%d,2026-03-%02dT12:00:00Z\n", i, 2+i%14)
		}
	}
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{"plan.yaml": example[1], "customers.csv": customers.String(), "orders.csv": orders.String()} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	output, err := exec.CommandContext(t.Context(), "sh", "-ec", example[2]).CombinedOutput()
	if err != nil || !strings.Contains(string(output), "Inconclusive") { // the orders take no notice of the arms
		t.Fatalf("%v\n%s", err, output)
	}
	for _, name := range []string{"segments/report.html", "readout.html"} {
		if _, err := os.Stat(name); err != nil {
			t.Error(err)
		}
	}
}

const docs = "../../docs/"

func TestTheIndexListsEveryPage(t *testing.T) {
	index, err := os.ReadFile(docs + "README.md")
	pages, _ := filepath.Glob(docs + "*/*.md")
	if err != nil || len(pages) == 0 {
		t.Fatalf("found %d pages, and %v", len(pages), err)
	}
	for _, page := range pages {
		if !strings.Contains(string(index), "]("+strings.TrimPrefix(page, docs)+")") {
			t.Errorf("the index lacks %s", page)
		}
	}
}

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	pages, _ := filepath.Glob(docs + "*/*.md")
	pages = append(pages, docs+"README.md", docs+"development.md", "../../README.md", "../../CHANGELOG.md")
	link, punctuation := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`), regexp.MustCompile(`[^\w\n# -]`)
	for _, page := range pages {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range link.FindAllStringSubmatch(string(text), -1) {
			target := text
			if match[1] != "" {
				target, err = os.ReadFile(filepath.Join(filepath.Dir(page), match[1]))
			}
			anchors := strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(string(target)), ""), " ", "-")
			if err != nil && match[1] != "" || match[2] != "" && !strings.Contains(anchors, "#-"+match[2]+"\n") {
				t.Errorf("%s: %s leads nowhere", page, match[0])
			}
		}
	}
}
