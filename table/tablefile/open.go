package tablefile

import (
	"errors"
	"io"
	"os"

	"seglift/base/problem"
	"seglift/table/internal/unpack"
)

// Open opens the file at path, or standard input for "-".
func Open(path string, options Options) (*File, error) {
	if path == "-" {
		return OpenReader(os.Stdin, "standard input", options)
	}
	return open(path, options, func(f *File) (*io.SectionReader, error) {
		file, err := os.Open(path)
		if err != nil {
			return nil, problem.Invalid.Errorf("cannot open %s: %v; check the path", path, errors.Unwrap(err))
		}
		f.opened = append(f.opened, file)
		return f.inPlace(file)
	})
}

// OpenReader opens what r holds, and calls it name in messages.
// A regular [os.File] is read in place from its start, and is left open.
// Anything else is copied to a temporary file that has no name and lasts until Close.
func OpenReader(r io.Reader, name string, options Options) (*File, error) {
	return open(name, options, func(f *File) (*io.SectionReader, error) {
		if file, ok := r.(*os.File); ok {
			return f.inPlace(file)
		}
		return f.copies.Spool(r)
	})
}

func (f *File) inPlace(file *os.File) (*io.SectionReader, error) {
	switch info, err := file.Stat(); {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, problem.Invalid.Errorf("%s is a folder; name a file in it", f.Name)
	case info.Mode().IsRegular():
		return io.NewSectionReader(file, 0, info.Size()), nil
	}
	return f.copies.Spool(file) // a pipe can be read only once
}

func open(name string, options Options, load func(*File) (*io.SectionReader, error)) (*File, error) {
	settings, err := options.settings()
	if err != nil {
		return nil, err
	}
	f := &File{Name: name, settings: settings, copies: unpack.Copies{Name: name}, lineWord: "line"}
	content, err := load(f)
	if err == nil {
		err = f.recognise(content)
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}
