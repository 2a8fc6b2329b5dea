package workbook

import (
	"math"
	"regexp"
	"strings"

	"github.com/xuri/excelize/v2"
)

// Excelize streams a cell either raw, when a date looks like any number, or in its own format, which rounds. So the workbook's
// formats are replaced. Numbers get none, and dates and padded ids get one that begins with a mark from Unicode's private area.
const (
	dateMark   = "\ue000"
	timeMark   = "\ue001"
	paddedMark = "\ue002"

	dateFormat = `"` + dateMark + `"yyyy-mm-dd hh:mm:ss`
	timeFormat = `"` + timeMark + `"yyyy-mm-dd hh:mm:ss`
	noFormat   = math.MaxInt32 // an id that has no code
)

// builtInDates are the formats that a workbook uses by number alone: the Western, East Asian and Thai ones.
// Some are a date in Japan and a time of day in China, which does no harm: a bare time is on the workbook's first day.
var (
	builtInDates = []int{14, 15, 16, 17, 27, 28, 29, 30, 31, 34, 35, 36, 50, 51, 52, 53, 54, 55, 56, 57, 58, 71, 72, 73, 74, 81}
	builtInTimes = []int{22, 77}
)

func (w *Workbook) replaceFormats() error {
	styles := w.book.Styles
	if styles.CellXfs == nil {
		return nil
	}
	codes := map[int]string{}
	for _, id := range builtInDates {
		codes[id] = dateFormat
	}
	for _, id := range builtInTimes {
		codes[id] = timeFormat
	}
	if styles.NumFmts != nil {
		for _, custom := range styles.NumFmts.NumFmt {
			codes[custom.NumFmtID] = replacement(custom.FormatCode)
		}
	}
	ids := map[string]*int{"": new(noFormat)}
	for i := range len(styles.CellXfs.Xf) {
		code := ""
		if id := styles.CellXfs.Xf[i].NumFmtID; id != nil {
			code = codes[*id]
		}
		if ids[code] == nil {
			added, err := w.book.NewStyle(&excelize.Style{CustomNumFmt: &code})
			if err != nil {
				return err
			}
			ids[code] = styles.CellXfs.Xf[added].NumFmtID
		}
		styles.CellXfs.Xf[i].NumFmtID = ids[code]
	}
	return nil
}

// decoration is literal text, spacing, colours, locales, conditions and fractions of a second.
var decoration = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]|s[.,]0+`)

// replacement returns our format for one such as "dd/mm/yyyy hh:mm" or "00000;@", or "". A time of day alone stays a fraction of a day.
func replacement(code string) string {
	code, _, _ = strings.Cut(decoration.ReplaceAllString(strings.ToLower(code), ""), ";")
	switch {
	case len(code) > 1 && strings.Trim(code, "0") == "":
		return `"` + paddedMark + `"` + code[:min(len(code), 30)] + ".000000"
	case !strings.ContainsAny(code, "yd") || strings.ContainsAny(code, "0#?") || code == "standard":
		return ""
	case strings.Contains(code, "h"):
		return timeFormat
	}
	return dateFormat
}

// cellOf takes the mark off a cell, and puts its text on one line.
func cellOf(cell string) Cell {
	if date, ok := strings.CutPrefix(cell, dateMark); ok {
		return Cell{strings.TrimSuffix(date, " 00:00:00"), true}
	}
	if date, ok := strings.CutPrefix(cell, timeMark); ok {
		return Cell{date, true}
	}
	if before, digits, ok := strings.Cut(cell, paddedMark); ok && len(before) <= len("-") {
		return Cell{Text: before + strings.TrimSuffix(digits, ".000000")}
	}
	return Cell{Text: strings.Map(onOneLine, cell)}
}

func onOneLine(r rune) rune {
	switch {
	case r == '\n':
		return ' '
	case r < ' ' && r != '\t':
		return -1
	}
	return r
}
