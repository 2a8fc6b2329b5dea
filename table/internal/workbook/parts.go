package workbook

import (
	"archive/zip"
	"cmp"
	"html"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"

	"seglift/base/human"
)

const (
	// streamedBytes is the size from which excelize leaves a sheet or the shared text on disk. It holds all other parts in memory.
	streamedBytes = 256 << 10
	maxHeldBytes  = 50e6
	maxTextBytes  = 400e6
)

var (
	gridPart    = regexp.MustCompile(`(?i)^xl.(worksheets.|sheet)[^/\\]*\.xml$`)
	streamable  = regexp.MustCompile(`(?i)^xl.(worksheets.sheet|sharedStrings\.xml$)`)
	indexPart   = regexp.MustCompile(`(?i)(^|[/\\])workbook\d*\.xml$`)
	textPart    = regexp.MustCompile(`(?i)^xl.sharedStrings\.xml$`)
	supportPart = regexp.MustCompile(`(?i)\.rels$|^\[Content_Types|^xl.styles\.xml$`)
)

// neededParts leave out pictures, charts, pivot tables' caches and the like, which can be larger than the cells.
var neededParts = []*regexp.Regexp{gridPart, indexPart, textPart, supportPart}

// copyNeededParts refuses parts by the sizes that the archive declares, and which unzipping enforces.
func (w *Workbook) copyNeededParts(archive *zip.Reader, path string) (err error) {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	needed := zip.NewWriter(file)
	defer func() { err = cmp.Or(err, needed.Close(), file.Close()) }()
	held := 0.0
	for _, part := range archive.File {
		if !slices.ContainsFunc(neededParts, func(kind *regexp.Regexp) bool { return kind.MatchString(part.Name) }) {
			continue
		}
		size := float64(part.UncompressedSize64)
		if size <= streamedBytes || !streamable.MatchString(part.Name) {
			held += size
		}
		switch {
		case held > maxHeldBytes:
			err = tooLarge("its styles and small sheets hold more than the limit of %s MB", human.Number(maxHeldBytes/1e6))
		case gridPart.MatchString(part.Name):
			w.grids = append(w.grids, part)
		case textPart.MatchString(part.Name) && size > maxTextBytes:
			err = tooLarge("its text holds more than the limit of %s MB", human.Number(maxTextBytes/1e6))
		case textPart.MatchString(part.Name):
			err = w.checkStrings(part)
		}
		if err == nil && indexPart.MatchString(part.Name) {
			err = w.copyWithAliases(needed, part)
		} else if err == nil {
			err = needed.Copy(part)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

var sheetName = regexp.MustCompile(`(<(?:\w+:)?sheet\s(?:[^>]*?\s)?name\s*=\s*)("[^"]*"|'[^']*')`)

// copyWithAliases numbers the sheets, since excelize reads none whose name Excel would not give, such as a long one from pandas.
func (w *Workbook) copyWithAliases(to *zip.Writer, index *zip.File) error {
	content, err := index.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	text, err := io.ReadAll(content)
	if err != nil {
		return err
	}
	copied, err := to.Create(index.Name)
	if err != nil {
		return err
	}
	_, err = io.WriteString(copied, sheetName.ReplaceAllStringFunc(string(text), func(tag string) string {
		parts, alias := sheetName.FindStringSubmatch(tag), strconv.Itoa(len(w.names))
		w.names[alias] = html.UnescapeString(parts[2][1 : len(parts[2])-1])
		return parts[1] + strconv.Quote(alias)
	}))
	return err
}
