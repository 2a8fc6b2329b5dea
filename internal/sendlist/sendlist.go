// Package sendlist writes one list of recipients for each campaign, as campaign tools import them.
package sendlist

import (
	"archive/zip"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/klauspost/compress/flate"

	"seglift/base/problem"
	"seglift/table"
)

// Mailing is who is to be sent what.
type Mailing struct {
	IDs *table.Strings
	// Emails has the same rows as IDs, in the form that table.ID gives. It may be nil
	// if the ids are addresses themselves, or the tool does not need any.
	Emails *table.Strings
	// Numbered says that IDs are row numbers, which mean someone else to a campaign tool and so are in no list.
	Numbered bool
	// PreferIDs gives a tool that takes only one identifier the id, although there are addresses.
	PreferIDs bool
	// Campaign returns a customer's campaign, or "" if they must be sent nothing, as in the holdout.
	Campaign func(row int) string
}

// List is one file to import.
type List struct {
	Campaign  string
	FileName  string
	Customers int

	columns []column
	rows    []int32
}

type column struct {
	header string
	values *table.Strings
	exact  bool // a tool matches by it, so it must not gain an apostrophe
}

// Split returns the lists, by campaign. A campaign has several when one would be too large for the tool.
// The report counts the customers who are in none, and why.
func Split(m Mailing, format Format, experiment string) ([]List, table.Report, error) {
	shape, err := format.shape()
	if err != nil {
		return nil, table.Report{}, err
	}
	return split(m, shape, experiment)
}

func split(m Mailing, shape shape, experiment string) ([]List, table.Report, error) {
	report := table.NewReport("send lists", m.IDs.Len())
	if m.Numbered && m.Emails == nil {
		return nil, report, problem.Invalid.Errorf("these customers have neither ids nor e-mail addresses, and to a campaign tool " +
			"a row number means someone else; join the assignments to the customer file by row, or load that file with an id column")
	}
	columns := shape.columns(m)
	byAddress := columns[0].header == shape.emailHeader
	if byAddress && m.IDs.Len() > 0 && countAddresses(columns[0].values) == 0 {
		return nil, report, problem.Invalid.Errorf("a list for %s needs e-mail addresses, and %q is not one; say which column holds them",
			shape.title, columns[0].values.At(0))
	}
	recipients := chooseRecipients(m, byAddress, &report)
	warnOfGuards(recipients, columns[0], &report)
	var lists []List
	stems := map[string]bool{}
	for _, campaign := range slices.Sorted(maps.Keys(recipients)) {
		stem := FileStem(experiment + "-" + campaign)
		for base, n := stem, 2; stems[stem]; n++ {
			stem = fmt.Sprintf("%s_%d", base, n)
		}
		stems[stem] = true
		parts := cut(recipients[campaign], columns, shape.mostBytes)
		for i, rows := range parts {
			name := stem + ".csv"
			if len(parts) > 1 {
				name = fmt.Sprintf("%s.part-%d-of-%d.csv", stem, i+1, len(parts))
			}
			lists = append(lists, List{Campaign: campaign, FileName: name, Customers: len(rows), columns: columns, rows: rows})
		}
	}
	return lists, report, nil
}

// columns returns a list's columns. The first is what the tool knows a contact by.
func (s shape) columns(m Mailing) []column {
	ids, emails := column{s.idHeader, m.IDs, s.isTool}, column{s.emailHeader, m.Emails, s.isTool}
	if s.oneIdentifier && m.PreferIDs && !m.Numbered {
		m.Emails = nil
	}
	switch {
	case m.Emails == nil && (s.byEmail || s.oneIdentifier && 2*countAddresses(m.IDs) > m.IDs.Len()):
		return []column{{s.emailHeader, m.IDs, s.isTool}}
	case m.Emails == nil:
		return []column{ids}
	case s.oneIdentifier || m.Numbered:
		return []column{emails}
	case s.byEmail:
		return []column{emails, ids}
	}
	return []column{ids, emails}
}

// cut divides rows into runs that each make a file of at most mostBytes.
func cut(rows []int32, columns []column, mostBytes int) (parts [][]int32) {
	const header, aroundCell = 64, len(`"'",`)
	start, size := 0, header
	for i, row := range rows {
		line := 0
		for _, c := range columns {
			cell := c.values.At(int(row))
			line += len(cell) + strings.Count(cell, `"`) + aroundCell
		}
		size += line
		if size > mostBytes && i > start {
			parts, start, size = append(parts, rows[start:i]), i, header+line
		}
	}
	return append(parts, rows[start:])
}

var unsafeInName = regexp.MustCompile(`[^\pL\pN]+`)

// FileStem makes a name safe for a file.
func FileStem(name string) string {
	const longest = 150 // bytes; file systems allow 255
	stem := strings.Trim(unsafeInName.ReplaceAllString(strings.ToLower(name), "-"), "-")
	if stem == "" {
		return "list"
	}
	return strings.ToValidUTF8(stem[:min(len(stem), longest)], "")
}

// Write writes the list as CSV.
func (l List) Write(out io.Writer) error {
	w := table.NewWriter(out)
	for _, c := range l.columns {
		w.Text(c.header)
	}
	w.EndRow()
	for _, row := range l.rows {
		for _, c := range l.columns {
			if c.exact {
				w.ID(c.values.At(int(row)))
			} else {
				w.Text(c.values.At(int(row)))
			}
		}
		w.EndRow()
	}
	return w.Flush()
}

// WriteZip writes the lists as one archive.
func WriteZip(out io.Writer, lists []List) error {
	archive := zip.NewWriter(out)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
	for _, list := range lists {
		file, err := archive.Create(list.FileName)
		if err != nil {
			return err
		}
		if err := list.Write(file); err != nil {
			return err
		}
	}
	return archive.Close()
}
