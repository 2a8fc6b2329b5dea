package tablefile

import (
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"seglift/table"
	"seglift/table/internal/unpack"
)

// recognise tells the format by content, since names mislead, and opens it.
func (f *File) recognise(content *io.SectionReader) (err error) {
	content, err = f.copies.Unpacked(content)
	switch {
	case err != nil:
		return err
	case content.Size() > table.MaxBytes:
		return f.copies.TooManyBytes()
	case unpack.StartsWith(content, "PAR1"):
		return f.openParquet(content)
	case unpack.StartsWith(content, unpack.ZipMark):
		return f.openWorkbook(content)
	}
	if err := f.copies.RefuseForeign(content, f.encoding != encoding.Nop); err != nil {
		return err
	}
	content, err = f.asUTF8(content)
	if err != nil {
		return err
	}
	text, err := f.openText(content, false)
	if err != nil {
		return err
	}
	return text.dropFooter()
}

func (f *File) asUTF8(content *io.SectionReader) (*io.SectionReader, error) {
	switch {
	case unpack.StartsWith(content, "\xef\xbb\xbf"):
		return io.NewSectionReader(content, 3, content.Size()-3), nil
	case unpack.StartsWith(content, "\xff\xfe") || unpack.StartsWith(content, "\xfe\xff") || f.encoding != encoding.Nop:
		return f.copies.Spool(transform.NewReader(content, unicode.BOMOverride(f.encoding.NewDecoder())))
	}
	return content, nil
}
