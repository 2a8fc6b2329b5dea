// Package unpack gets at what a file holds: it undoes gzip and zip, keeps the temporary copies, and names files that hold no table.
package unpack

import (
	"archive/zip"
	"bufio"
	"errors"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/base/tempfile"
	"seglift/table"
)

// Copies makes one file's temporary copies, and words its refusals.
type Copies struct {
	Name  string // of the file, as messages show it
	files []*os.File
}

// Close removes the copies.
func (c *Copies) Close() (err error) {
	for _, file := range c.files {
		err = errors.Join(err, file.Close())
	}
	c.files = nil
	return err
}

// Unpacked returns what is inside gzip or zip, and anything else as it is.
func (c *Copies) Unpacked(content *io.SectionReader) (*io.SectionReader, error) {
	switch {
	case StartsWith(content, "\x1f\x8b"):
		return c.inflate("gzip", content.Size(), func() (io.ReadCloser, error) { return gzip.NewReader(FromStart(content)) })
	case StartsWith(content, ZipMark):
		return c.unzip(content)
	}
	return content, nil
}

// ZipMark begins a zip archive, and so a workbook too.
const ZipMark = "PK\x03\x04"

// StartsWith reports whether content begins with these bytes.
func StartsWith(content io.ReaderAt, magic string) bool {
	head := make([]byte, len(magic))
	n, _ := content.ReadAt(head, 0)
	return string(head[:n]) == magic
}

// FromStart returns a buffered reader of all the content.
func FromStart(content *io.SectionReader) io.Reader {
	return bufio.NewReaderSize(io.NewSectionReader(content, 0, content.Size()), 256<<10)
}

// unzip returns the one file in an archive, which is how shops and mailers deliver large exports. A workbook is returned as it is.
func (c *Copies) unzip(content *io.SectionReader) (*io.SectionReader, error) {
	archive, err := zip.NewReader(content, content.Size())
	if err != nil {
		return nil, c.Damaged("Excel or zip", err)
	}
	var entries []*zip.File
	for _, entry := range archive.File {
		if kind := kindBy(zipEntries, entry.Name); kind != "" {
			return nil, c.foreign(kind)
		}
		if !entry.FileInfo().IsDir() && !strings.HasPrefix(path.Base(entry.Name), ".") {
			entries = append(entries, entry)
		}
	}
	if slices.ContainsFunc(entries, func(entry *zip.File) bool { return entry.Name == "[Content_Types].xml" }) {
		return content, nil
	}
	if len(entries) != 1 {
		return nil, problem.Invalid.Errorf("%s is an archive of %d files; unpack it and choose one", c.Name, len(entries))
	}
	if entries[0].UncompressedSize64 > table.MaxBytes {
		return nil, c.TooManyBytes()
	}
	return c.inflate("zip", content.Size(), entries[0].Open)
}

// inflate decompresses to a temporary file. What expands far more than tables do is measured
// before the rest is written, so that a small file which expands past the limit never fills the disk.
func (c *Copies) inflate(format string, packedSize int64, open func() (io.ReadCloser, error)) (*io.SectionReader, error) {
	expand := func(work func(io.Reader) error) error {
		r, err := open()
		if err != nil {
			return c.Damaged(format, err)
		}
		defer r.Close()
		return work(blamingReader{r, c, format})
	}
	measure := func(r io.Reader) error {
		_, err := io.Copy(&limitedWriter{of: c, to: io.Discard}, r)
		return err
	}
	return c.Temporary(func(w io.Writer) error {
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
	file   *Copies
	format string
}

func (r blamingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = r.file.Damaged(r.format, err)
	}
	return n, err
}

// Spool returns a copy of all that r holds.
func (c *Copies) Spool(r io.Reader) (*io.SectionReader, error) {
	return c.Temporary(func(w io.Writer) error {
		_, err := io.Copy(w, r)
		return err
	})
}

// limitedWriter writes a temporary copy, up to MaxBytes.
type limitedWriter struct {
	of   *Copies
	to   io.Writer
	size int64
}

func (w *limitedWriter) Write(p []byte) (int, error) {
	w.size += int64(len(p))
	if w.size > table.MaxBytes {
		return 0, w.of.TooManyBytes()
	}
	n, err := w.to.Write(p)
	if err != nil {
		err = w.of.NoRoom(err)
	}
	return n, err
}

// NoRoom is the refusal of a copy that could not be written.
func (c *Copies) NoRoom(cause error) error {
	return problem.Unavailable.Errorf("cannot make a temporary copy of %s: %v; set TMPDIR to a folder with room",
		c.Name, errors.Unwrap(cause))
}

// Temporary returns what write wrote, in a file that has no name and lasts until Close.
func (c *Copies) Temporary(write func(io.Writer) error) (*io.SectionReader, error) {
	file, err := tempfile.New()
	if err != nil {
		return nil, c.NoRoom(err)
	}
	c.files = append(c.files, file)
	w := &limitedWriter{of: c, to: file}
	if err := write(w); err != nil {
		return nil, err
	}
	return io.NewSectionReader(file, 0, w.size), nil
}

// TooManyBytes is the refusal of a file past the limit.
func (c *Copies) TooManyBytes() error {
	return problem.TooLarge.Errorf("%s holds more than the limit of %s GB; leave out columns or rows that are not needed",
		c.Name, human.Number(table.MaxBytes/1e9))
}

// Damaged is the refusal of a file that breaks the rules of its format.
func (c *Copies) Damaged(format string, cause error) error {
	return problem.Invalid.Errorf("%s is not a readable %s file (%v); export or download it again", c.Name, format, cause)
}
