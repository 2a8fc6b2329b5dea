package tablefile

import (
	"slices"
	"strconv"
	"strings"

	"seglift/table"
	"seglift/table/notation"
	"seglift/table/vocabulary"
)

// findHeader returns the record that names the columns, passing over titles, export details and
// rows of group names. If there is none, it returns the first row of values, and false.
func findHeader(records []record) (header record, named bool) {
	spansTable := spanTest(records)
	records = records[titleLength(records, spansTable):]
	if stacked, ok := stackedHeader(records); ok {
		return stacked, true
	}
	var candidates []record
	for _, r := range records[:min(len(records), titleRecords)] {
		candidates = append(candidates, r)
		if len(candidates) > 1 && r.filled() > 2 && spansTable(r) && !allNames(r) {
			break // the values have begun
		}
	}
	// Under a row of codes such as X1 and X2, the header is the row that names the ids and has numbers below it.
	if len(records) > 2 && allNames(records[0]) && table.Match(records[0].cells, vocabulary.IDNames...) < 0 &&
		spansTable(records[1]) && allNames(records[1]) && table.Key(records[1].cells[0]) == "id" && notation.IsNumber(records[2].cells[0]) {
		return records[1], true
	}
	for _, isHeader := range []func(record) bool{
		func(r record) bool { return spansTable(r) && namesID(r) },
		func(r record) bool { return r.filled() > 1 && namesID(r) && allNames(r) },
		func(r record) bool { return spansTable(r) && allNames(r) },
		func(r record) bool { return spansTable(r) && table.IsOneOf(r.cells[0], vocabulary.IDNames) },
		func(r record) bool { return spansTable(r) && namesNumbers(r, records) },
		func(r record) bool { return r.filled() > 1 && allNames(r) },
	} {
		if i := slices.IndexFunc(candidates, isHeader); i >= 0 {
			return candidates[i], true
		}
	}
	return records[max(0, slices.IndexFunc(records, spansTable))], false
}

// stackedHeader joins the rows in which pandas writes columns of several levels: "spend" above "sum",
// and below them a row with only the name of the ids.
func stackedHeader(records []record) (header record, ok bool) {
	last := slices.IndexFunc(records, func(r record) bool { return r.cells[0] != "" })
	if last < 2 || last > 3 || records[last].filled() > 1 || !table.IsOneOf(records[last].cells[0], vocabulary.IDNames) {
		return header, false
	}
	header = records[last]
	header.cells = header.cells[:1:1]
	spanning := make([]string, last) // a workbook merges the cells that repeat
	for column := 1; column < len(records[last-1].cells); column++ {
		for level, r := range records[:last] {
			if column < len(r.cells) && (r.cells[column] != "" || level == last-1) {
				spanning[level] = r.cells[column]
			}
		}
		header.cells = append(header.cells, strings.Join(spanning, " "))
	}
	return header, true
}

// titleLength counts the records of a title as wide as the table: those above
// the first empty line, if they head no numbers and the record below that line does.
func titleLength(records []record, spansTable func(record) bool) int {
	headsNumbers := func(i int) bool {
		r := records[i]
		return spansTable(r) && allNames(r) && !slices.ContainsFunc(r.cells, notation.IsMissing) &&
			slices.ContainsFunc(records[i+1].cells, notation.IsNumber)
	}
	for i := 1; i < min(len(records)-1, titleRecords) && !namesID(records[i-1]); i++ {
		if records[i].start > records[i-1].end && headsNumbers(i) {
			return i
		}
		if records[i].start > records[i-1].end || headsNumbers(i-1) {
			break
		}
	}
	return 0
}

func namesID(r record) bool { return table.Match(r.cells, vocabulary.CustomerIDNames...) >= 0 }

// spanTest returns a test of whether a record has something in every column that is usually filled.
// The first may be blank, as it is above the row labels that pandas and R write.
func spanTest(records []record) func(record) bool {
	body, filledIn, widest := records[len(records)/2:], map[int]int{}, 0
	for _, r := range body {
		widest = max(widest, r.filled())
		for i, cell := range r.cells {
			if cell != "" {
				filledIn[i]++
			}
		}
	}
	return func(r record) bool {
		for i, count := range filledIn {
			if i > 0 && 2*count > len(body) && (i >= len(r.cells) || r.cells[i] == "") {
				return false
			}
		}
		return 2*r.filled() >= widest
	}
}

// allNames reports whether a record could be a header: mostly distinct words, and no values but a run of years.
func allNames(r record) bool {
	distinct := map[string]bool{"": true}
	for _, cell := range r.cells {
		isAddress := strings.IndexByte(cell, '@') > 0 && !strings.Contains(cell, " ")
		if notation.IsNumber(cell) && !inRunOfYears(cell, r.cells) || notation.IsTime(cell) || isAddress {
			return false
		}
		distinct[cell] = true
	}
	isLabel := r.filled() == 2 && strings.HasSuffix(r.cells[0], ":")
	return 2*(len(distinct)-1) > r.filled() && !isLabel
}

// namesNumbers finds a header although some of its names are numbers: most are words, and one stands above numbers.
func namesNumbers(r record, records []record) bool {
	words, aboveNumbers := 0, false
	for i, cell := range r.cells {
		if notation.IsNumber(cell) || notation.IsTime(cell) || notation.IsMissing(cell) {
			continue
		}
		numbers, others := 0, 0
		for _, below := range records {
			switch {
			case below.start <= r.start || i >= len(below.cells) || notation.IsMissing(below.cells[i]):
			case notation.IsNumber(below.cells[i]):
				numbers++
			default:
				others++
			}
		}
		words, aboveNumbers = words+1, aboveNumbers || numbers > others*10
	}
	return aboveNumbers && 2*words >= r.filled()
}

func inRunOfYears(cell string, cells []string) bool {
	year, _ := strconv.Atoi(cell)
	return year >= 1900 && year < 2100 && (slices.Contains(cells, strconv.Itoa(year-1)) || slices.Contains(cells, strconv.Itoa(year+1)))
}

// isUnits reports whether a record has only the likes of "kg" or "($)", and only above numbers and dates.
// One that has a customer id is a customer, however odd.
func isUnits(header, r record, below []record) bool {
	if id := table.Match(header.cells, vocabulary.IDNames...); len(below) < 2 || id >= 0 && id < len(r.cells) && r.cells[id] != "" {
		return false
	}
	for i, cell := range r.cells {
		if cell == "" {
			continue
		}
		aboveText := slices.ContainsFunc(below, func(r record) bool {
			if i >= len(r.cells) {
				return true
			}
			return !notation.IsTime(r.cells[i]) && !notation.IsNumber(r.cells[i]) && !notation.IsMissing(r.cells[i])
		})
		if aboveText || len(cell) > 12 || strings.ContainsAny(cell, "0123456789") {
			return false
		}
	}
	return true
}
