package tablefile

import (
	"bytes"
	"errors"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"strings"
	"testing"

	"seglift/base/problem"
)

func TestOtherKindsOfFileAreNamed(t *testing.T) {
	var pictures [3]bytes.Buffer
	dot := image.NewGray(image.Rect(0, 0, 9, 9))
	must(0, errors.Join(png.Encode(&pictures[0], dot), jpeg.Encode(&pictures[1], dot, nil), gif.Encode(&pictures[2], dot, nil)))
	for content, want := range map[string]string{
		pictures[0].String(): "is a picture", pictures[1].String(): "is a picture", pictures[2].String(): "is a picture",
		"<stata_dta><header><release>118</release>":              "is a Stata file",
		"\x72\x02\x01\x00\x03\x00\x05\x00\x00\x00":               "is a Stata file",
		"$FL2@(#) IBM SPSS STATISTICS":                           "is an SPSS file",
		gzipped("X\n\x00\x00\x00\x03\x00\x04"):                   "is an R data file",
		zipped("", "[Content_Types].xml", "word/document.xml"):   "is a Word document",
		zipped("", "[Content_Types].xml", "xl/workbook.bin"):     "is a binary workbook",
		"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\x00\x00\x00\x00":       "is an old Excel or Word file",
		"7z\xbc\xaf\x27\x1c\x00\x04":                             "is packed as .7z",
		"\x07\xf3\x00\x00\x99\xfe\x10\x00\n\x80\x81\x82\x00\xc1": "is a binary file",
	} {
		_, err := read(t, content, Options{}, Want{})
		if problem.KindOf(err) != problem.Invalid || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "encoding") {
			t.Errorf("%.30q: got %v, want %q", content, err, want)
		}
	}
	for _, header := range []string{"BMI,age", "ID3,age", "MZ,age"} {
		if _, err := read(t, header+"\n1,2\n", Options{}, Want{}); err != nil {
			t.Errorf("%s: %v", header, err)
		}
	}
}
