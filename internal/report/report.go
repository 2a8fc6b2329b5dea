// Package report words and lays out what concerns tests: the plan, its forecast, the readout and the impact.
//
// Its views feed the pages and the self-contained HTML files through the same templates, and it
// writes the readout as an Excel workbook and as CSV. It computes no statistics.
// Package segmentreport does the same for segmentations, with the tables and charts of this one.
package report

import (
	"io"
	"slices"
	"strings"
	"sync"

	"seglift/web"
)

// Parsed on first use, so that commands which write no report do not wait for it.
var templates = sync.OnceValues(func() (*web.Templates, error) { return web.Parse(web.Reports) })

// WriteHTML renders the report template of that name, as one file that needs no other.
func WriteHTML(w io.Writer, name string, view any) error {
	reports, err := templates()
	if err != nil {
		return err
	}
	page, err := reports.Render(name, view)
	if err != nil {
		return err
	}
	_, err = w.Write(page)
	return err
}

// A Chart is drawn in the browser by the function of charts.js that Kind names, from Values as JSON.
// Table says the same to those who cannot see it.
type Chart struct {
	Kind, Title string
	// Caption stands above the chart, and Note below.
	Caption, Note string
	Values        any
	Table         Table
}

// A Table has names in its first column and figures in the rest.
type Table struct {
	Header []string
	Rows   [][]string
}

// NewTable returns a table with no rows.
func NewTable(header ...string) Table { return Table{Header: header} }

// Add appends a row.
func (t *Table) Add(cells ...string) { t.Rows = append(t.Rows, cells) }

func (t Table) withoutEmptyColumns() Table {
	for column := len(t.Header) - 1; column > 0; column-- {
		if !slices.ContainsFunc(t.Rows, func(row []string) bool { return row[column] != undefined }) {
			t.Header = slices.Delete(t.Header, column, column+1)
			for i, row := range t.Rows {
				t.Rows[i] = slices.Delete(row, column, column+1)
			}
		}
	}
	return t
}

// A Figure is a named value, with an optional remark.
type Figure struct {
	Name, Value, Note string
}

func (f Figure) String() string { return strings.TrimSpace(f.Value + " " + f.Note) }

// undefined stands where a figure has no value.
const undefined = "–"

// Optional formats a value that may be missing.
func Optional[T any](value *T, format func(T) string) string {
	if value == nil {
		return undefined
	}
	return format(*value)
}

// seriesCount is how many segment colours the style sheet has.
const seriesCount = 10

// Series is the colour of the segment at an index, the same in every chart and card.
func Series(index int) int { return index % seriesCount }

// Headline is the sentence that a readout opens with: what to do, a colon, and on what ground.
type Headline struct {
	web.Status // its Text is what to do
	Ground     string
}

func (h Headline) String() string { return h.Text + ": " + h.Ground + "." }
