package tablefile

import (
	"archive/zip"
	"bufio"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"seglift/base/problem"
	"seglift/base/tempfile"
	"seglift/table"
)

const zipMark = "PK\x03\x04"

// recognise tells the format by content, since names mislead, and opens it.
func (f *File) recognise(content *io.SectionReader) (err error) {
	switch {
	case startsWith(content, "\x1f\x8b"):
		content, err = f.inflate("gzip", content.Size(), func() (io.ReadCloser, error) { return gzip.NewReader(fromStart(content)) })
	case startsWith(content, zipMark):
		content, err = f.unzip(content)
	}
	switch {
	case err != nil:
		return err
	case content.Size() > table.MaxBytes:
		return f.tooManyBytes()
	case startsWith(content, "PAR1"):
		return f.openParquet(content)
	case startsWith(content, zipMark):
		return f.openWorkbook(content)
	}
	if err := f.refuseForeign(content); err != nil {
		return err
	}
	if content, err = f.asUTF8(content); err != nil {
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
	case startsWith(content, "\xef\xbb\xbf"):
		return io.NewSectionReader(content, 3, content.Size()-3), nil
	case startsWith(content, "\xff\xfe") || startsWith(content, "\xfe\xff") || f.encoding != encoding.Nop:
		return f.spool(transform.NewReader(content, unicode.BOMOverride(f.encoding.NewDecoder())))
	}
	return content, nil
}

func startsWith(content io.ReaderAt, magic string) bool {
	head := make([]byte, len(magic))
	n, _ := content.ReadAt(head, 0)
	return string(head[:n]) == magic
}

func fromStart(content *io.SectionReader) io.Reader {
	return bufio.NewReaderSize(io.NewSectionReader(content, 0, content.Size()), blockBytes)
}

// unzip returns the one file in an archive, which is how shops and mailers deliver large exports. A workbook is returned as it is.
func (f *File) unzip(content *io.SectionReader) (*io.SectionReader, error) {
	archive, err := zip.NewReader(content, content.Size())
	if err != nil {
		return nil, f.damaged("Excel or zip", err)
	}
	var entries []*zip.File
	for _, entry := range archive.File {
		if kind := kindBy(zipEntries, entry.Name); kind != "" {
			return nil, f.foreign(kind)
		}
		if !entry.FileInfo().IsDir() && !strings.HasPrefix(path.Base(entry.Name), ".") {
			entries = append(entries, entry)
		}
	}
	if slices.ContainsFunc(entries, func(entry *zip.File) bool { return entry.Name == "[Content_Types].xml" }) {
		return content, nil
	}
	if len(entries) != 1 {
		return nil, problem.Invalid.Errorf("%s is an archive of %d files; unpack it and choose one", f.Name, len(entries))
	}
	if entries[0].UncompressedSize64 > table.MaxBytes {
		return nil, f.tooManyBytes()
	}
	return f.inflate("zip", content.Size(), entries[0].Open)
}

// inflate decompresses to a temporary file. What expands far more than tables do is measured
// before the rest is written, so that a small file which expands past the limit never fills the disk.
func (f *File) inflate(format string, packedSize int64, open func() (io.ReadCloser, error)) (*io.SectionReader, error) {
	expand := func(work func(io.Reader) error) error {
		r, err := open()
		if err != nil {
			return f.damaged(format, err)
		}
		defer r.Close()
		return work(blamingReader{r, f, format})
	}
	measure := func(r io.Reader) error {
		_, err := io.Copy(&limitedWriter{of: f, to: io.Discard}, r)
		return err
	}
	return f.temporary(func(w io.Writer) error {
		return expand(func(r io.Reader) error {
			if _, err := io.CopyN(w, r, max(256<<20, 20*packedSize)); err != nil {
				return ignoreEOF(err)
			}
			if err := expand(measure); err != nil {
				return err
			}
			_, err := io.Copy(w, r)
			return err
		})
	})
}

func ignoreEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// blamingReader tells a damaged file, which is the user's to fix, from a failure to write its copy.
type blamingReader struct {
	io.Reader
	file   *File
	format string
}

func (r blamingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = r.file.damaged(r.format, err)
	}
	return n, err
}

func (f *File) spool(r io.Reader) (*io.SectionReader, error) {
	return f.temporary(func(w io.Writer) error {
		_, err := io.Copy(w, r)
		return err
	})
}

// limitedWriter writes a temporary copy, up to MaxBytes.
type limitedWriter struct {
	of   *File
	to   io.Writer
	size int64
}

func (w *limitedWriter) Write(p []byte) (int, error) {
	if w.size += int64(len(p)); w.size > table.MaxBytes {
		return 0, w.of.tooManyBytes()
	}
	n, err := w.to.Write(p)
	if err != nil {
		err = w.of.noRoom(err)
	}
	return n, err
}

func (f *File) noRoom(cause error) error {
	return problem.Unavailable.Errorf("cannot make a temporary copy of %s: %v; set TMPDIR to a folder with room",
		f.Name, errors.Unwrap(cause))
}

// temporary returns what write wrote, in a file that has no name and lasts until Close.
func (f *File) temporary(write func(io.Writer) error) (*io.SectionReader, error) {
	file, err := tempfile.New()
	if err != nil {
		return nil, f.noRoom(err)
	}
	f.opened = append(f.opened, file)
	w := &limitedWriter{of: f, to: file}
	if err := write(w); err != nil {
		return nil, err
	}
	return io.NewSectionReader(file, 0, w.size), nil
}
