package unpack

import (
	"bytes"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gabriel-vasile/mimetype"

	"seglift/base/problem"
)

// A sign shows what a file that we cannot read is.
type sign struct{ mark, kind string }

// firstBytes are those of statistics packages' files, which the library does not know, and of documents that are text.
var firstBytes = []sign{
	{"<stata_dta>", "a Stata file"}, {"$FL2@(#)", "an SPSS file"}, {"$FL3@(#)", "an SPSS file"},
	{"\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\xc2\xea\x81\x60", "a SAS file"}, {"HEADER RECORD*******LIB", "a SAS file"},
	{"X\n\x00\x00\x00", "an R data file"}, {"RDX2\n", "an R data file"}, {"RDX3\n", "an R data file"},
	{"ARROW1\x00", "an Arrow or Feather file"}, {"Obj\x01", "an Avro file"},
	{"\x80\x04\x95", "a Python pickle"}, {"\x80\x05\x95", "a Python pickle"},
	{`{\rtf`, "a Word (RTF) document"}, {"<svg", "a picture"}, {"%PDF", "a PDF"},
}

// oldStata is a version from 102 to 115, a byte order, and 1.
var oldStata = regexp.MustCompile(`^[\x66-\x73][\x01\x02]\x01`)

var mediaTypes = []sign{
	{"image/", "a picture"}, {"video/", "a video"}, {"audio/", "a sound recording"},
	{"application/msword", "a Word document"}, {"application/vnd.ms-powerpoint", "a PowerPoint presentation"},
	{"application/vnd.sqlite3", "an SQLite database"}, {"application/x-msaccess", "an Access database"},
}

var packedTypes = []string{".7z", ".rar", ".xz", ".bz2", ".zst", ".tar", ".gz"}

// zipEntries begin the names of entries in documents that are zip archives.
var zipEntries = []sign{
	{"word/", "a Word document"}, {"ppt/", "a PowerPoint presentation"}, {"mimetype", "an OpenDocument file"},
	{"Index/Document.iwa", "an Apple Numbers or Pages file"}, {"xl/workbook.bin", "a binary workbook"},
}

func kindBy(signs []sign, text string) string {
	for _, s := range signs {
		if strings.HasPrefix(text, s.mark) {
			return s.kind
		}
	}
	return ""
}

// RefuseForeign names a file that is no text, so that nobody is sent looking for its encoding.
func (c *Copies) RefuseForeign(content *io.SectionReader, encodingNamed bool) error {
	head := make([]byte, 4096)
	n, _ := content.ReadAt(head, 0)
	head = head[:n]
	if kind := kindBy(firstBytes, string(head)); kind != "" {
		return c.foreign(kind)
	}
	if oldStata.Match(head) {
		return c.foreign("a Stata file")
	}
	if bytes.IndexByte(head, 0) < 0 || looksLikeUTF16(head) {
		return nil // some formats' marks are only two letters, with which a header may begin too
	}
	detected := mimetype.Detect(head)
	switch kind := kindBy(mediaTypes, detected.String()); {
	case kind != "":
		return c.foreign(kind)
	case slices.Contains(packedTypes, detected.Extension()):
		return problem.Invalid.Errorf("%s is packed as %s; unpack it first", c.Name, detected.Extension())
	case StartsWith(content, "\xd0\xcf\x11\xe0"):
		return problem.Invalid.Errorf("%s is an old Excel or Word file, or has a password; save the table as .xlsx without one, or as CSV",
			c.Name)
	case !utf8.Valid(head[:bytes.LastIndexByte(head, 0)]) && !encodingNamed:
		return c.foreign("a binary file of an unknown kind")
	}
	return nil
}

// looksLikeUTF16 goes by a byte-order mark, or by the zero that is every other byte of Latin letters and digits.
func looksLikeUTF16(head []byte) bool {
	var zeros [2]int
	for i, c := range head {
		if c == 0 {
			zeros[i%2]++
		}
	}
	hasMark := bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff"))
	return hasMark || max(zeros[0], zeros[1]) > len(head)/8+10*min(zeros[0], zeros[1])
}

func (c *Copies) foreign(kind string) error {
	return problem.Invalid.Errorf("%s is %s, which cannot be read as a table; export the data as CSV, .xlsx or Parquet", c.Name, kind)
}
