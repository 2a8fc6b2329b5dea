package layout

import (
	"slices"
	"strconv"
	"strings"

	"seglift/table"
	"seglift/table/notation"
	"seglift/table/vocabulary"
)

// FindHeader returns the record that names the columns, passing over titles, export details and
// rows of group names. If there is none, it returns the first row of values, and false.
func FindHeader(records []Record) (header Record, named bool) {
	spansTable := spanTest(records)
	records = records[titleLength(records, spansTable):]
	if stacked, ok := stackedHeader(records); ok {
		return stacked, true
	}
	var candidates []Record
	for _, r := range records[:min(len(records), TitleRecords)] {
		candidates = append(candidates, r)
		if len(candidates) > 1 && r.filled() > 2 && spansTable(r) && !allNames(r) {
			break // the values have begun
		}
	}
	// Under a row of codes such as X1 and X2, the header is the row that names the ids and has numbers below it.
	if len(records) > 2 && allNames(records[0]) && table.Match(records[0].Cells, vocabulary.IDNames...) < 0 &&
		spansTable(records[1]) && allNames(records[1]) && table.Key(records[1].Cells[0]) == "id" && notation.IsNumber(records[2].Cells[0]) {
		return records[1], true
	}
	for _, isHeader := range []func(Record) bool{
		func(r Record) bool { return spansTable(r) && namesID(r) },
		func(r Record) bool { return r.filled() > 1 && namesID(r) && allNames(r) },
		func(r Record) bool { return spansTable(r) && allNames(r) },
		func(r Record) bool { return spansTable(r) && table.IsOneOf(r.Cells[0], vocabulary.IDNames) },
		func(r Record) bool { return spansTable(r) && namesNumbers(r, records) },
		func(r Record) bool { return r.filled() > 1 && allNames(r) },
	} {
		if i := slices.IndexFunc(candidates, isHeader); i >= 0 {
			return candidates[i], true
		}
	}
	return records[max(0, slices.IndexFunc(records, spansTable))], false
}

// stackedHeader joins the rows in which pandas writes columns of several levels: "spend" above "sum",
// and below them a row with only the name of the ids.
func stackedHeader(records []Record) (header Record, ok bool) {
	last := slices.IndexFunc(records, func(r Record) bool { return r.Cells[0] != "" })
	if last < 2 || last > 3 || records[last].filled() > 1 || !table.IsOneOf(records[last].Cells[0], vocabulary.IDNames) {
		return header, false
	}
	header = records[last]
	header.Cells = header.Cells[:1:1]
	spanning := make([]string, last) // a workbook merges the cells that repeat
	for column := 1; column < len(records[last-1].Cells); column++ {
		for level, r := range records[:last] {
			if column < len(r.Cells) && (r.Cells[column] != "" || level == last-1) {
				spanning[level] = r.Cells[column]
			}
		}
		header.Cells = append(header.Cells, strings.Join(spanning, " "))
	}
	return header, true
}

// titleLength counts the records of a title as wide as the table: those above
// the first empty line, if they head no numbers and the record below that line does.
func titleLength(records []Record, spansTable func(Record) bool) int {
	headsNumbers := func(i int) bool {
		r := records[i]
		return spansTable(r) && allNames(r) && !slices.ContainsFunc(r.Cells, notation.IsMissing) &&
			slices.ContainsFunc(records[i+1].Cells, notation.IsNumber)
	}
	for i := 1; i < min(len(records)-1, TitleRecords) && !namesID(records[i-1]); i++ {
		if records[i].Start > records[i-1].End && headsNumbers(i) {
			return i
		}
		if records[i].Start > records[i-1].End || headsNumbers(i-1) {
			break
		}
	}
	return 0
}

func namesID(r Record) bool { return table.Match(r.Cells, vocabulary.CustomerIDNames...) >= 0 }

// spanTest returns a test of whether a record has something in every column that is usually filled.
// The first may be blank, as it is above the row labels that pandas and R write.
func spanTest(records []Record) func(Record) bool {
	body, filledIn, widest := records[len(records)/2:], map[int]int{}, 0
	for _, r := range body {
		widest = max(widest, r.filled())
		for i, cell := range r.Cells {
			if cell != "" {
				filledIn[i]++
			}
		}
	}
	return func(r Record) bool {
		for i, count := range filledIn {
			if i > 0 && 2*count > len(body) && (i >= len(r.Cells) || r.Cells[i] == "") {
				return false
			}
		}
		return 2*r.filled() >= widest
	}
}

// allNames reports whether a record could be a header: mostly distinct words, and no values but a run of years.
func allNames(r Record) bool {
	distinct := map[string]bool{"": true}
	for _, cell := range r.Cells {
		isAddress := strings.IndexByte(cell, '@') > 0 && !strings.Contains(cell, " ")
		if notation.IsNumber(cell) && !inRunOfYears(cell, r.Cells) || notation.IsTime(cell) || isAddress {
			return false
		}
		distinct[cell] = true
	}
	isLabel := r.filled() == 2 && strings.HasSuffix(r.Cells[0], ":")
	return 2*(len(distinct)-1) > r.filled() && !isLabel
}

// namesNumbers finds a header although some of its names are numbers: most are words, and one stands above numbers.
func namesNumbers(r Record, records []Record) bool {
	words, aboveNumbers := 0, false
	for i, cell := range r.Cells {
		if notation.IsNumber(cell) || notation.IsTime(cell) || notation.IsMissing(cell) {
			continue
		}
		numbers, others := 0, 0
		for _, below := range records {
			switch {
			case below.Start <= r.Start || i >= len(below.Cells) || notation.IsMissing(below.Cells[i]):
			case notation.IsNumber(below.Cells[i]):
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

// IsUnits reports whether a record has only the likes of "kg" or "($)", and only above numbers and dates.
// One that has a customer id is a customer, however odd.
func IsUnits(header, r Record, below []Record) bool {
	if id := table.Match(header.Cells, vocabulary.IDNames...); len(below) < 2 || id >= 0 && id < len(r.Cells) && r.Cells[id] != "" {
		return false
	}
	for i, cell := range r.Cells {
		if cell == "" {
			continue
		}
		aboveText := slices.ContainsFunc(below, func(r Record) bool {
			if i >= len(r.Cells) {
				return true
			}
			return !notation.IsTime(r.Cells[i]) && !notation.IsNumber(r.Cells[i]) && !notation.IsMissing(r.Cells[i])
		})
		if aboveText || len(cell) > 12 || strings.ContainsAny(cell, "0123456789") {
			return false
		}
	}
	return true
}
