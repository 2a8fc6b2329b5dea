// Package upload receives multipart forms whose files may be far larger than memory.
package upload

import (
	"bufio"
	"errors"
	"io"
	"maps"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/base/tempfile"
	"seglift/internal/customers"
	"seglift/internal/intake"
	"seglift/table/notation"
	"seglift/table/orders"
	"seglift/table/tablefile"
)

const (
	maxParts     = 64
	maxValueSize = 1 << 20
	// bufferSize spares two system calls for each of the 4 KiB that a multipart reader takes at a time.
	bufferSize = 256 << 10
)

// Form is a received form. Its files are on disk until [Form.Close].
type Form struct {
	values url.Values
	files  map[string]intake.File
	spools []*os.File
}

// Receive reads a whole multipart request. Fields may come in any order.
func Receive(request *http.Request) (*Form, error) {
	request.Body = io.NopCloser(bufio.NewReaderSize(request.Body, bufferSize))
	parts, err := request.MultipartReader()
	if err != nil {
		return nil, problem.Invalid.Errorf("send the file as multipart/form-data, as curl -F file=@customers.csv does")
	}
	form := &Form{values: url.Values{}, files: map[string]intake.File{}}
	if err := form.read(parts); err != nil {
		form.Close()
		return nil, explain(err)
	}
	return form, nil
}

func (f *Form) read(parts *multipart.Reader) error {
	for range maxParts {
		part, err := parts.NextPart()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF means that the body was cut short
			return nil
		}
		if err != nil {
			return err
		}
		if part.FileName() != "" {
			err = f.spool(part)
		} else {
			err = f.readValue(part)
		}
		if err != nil {
			return err
		}
	}
	return problem.TooLarge.Errorf("the form has over %d fields", maxParts-1)
}

func (f *Form) readValue(part *multipart.Part) error {
	value, err := io.ReadAll(io.LimitReader(part, maxValueSize+1))
	if len(value) > maxValueSize {
		return problem.Fieldf(part.FormName(), "is too long for a field; if it is a file, send it with a file name")
	}
	f.values.Add(part.FormName(), strings.TrimSpace(string(value)))
	return err
}

func (f *Form) spool(part *multipart.Part) error {
	if _, repeated := f.files[part.FormName()]; repeated {
		return problem.Fieldf(part.FormName(), "takes one file at a time")
	}
	file, err := tempfile.New()
	if err != nil {
		return err
	}
	f.spools = append(f.spools, file)
	buffered := bufio.NewWriterSize(struct{ io.Writer }{file}, bufferSize) // it would hand the copying to the file's own ReadFrom
	if _, err := io.Copy(buffered, part); err != nil {
		return err
	}
	if err := buffered.Flush(); err != nil {
		return err
	}
	f.files[part.FormName()] = intake.File{Name: part.FileName(), Content: file}
	_, err = file.Seek(0, io.SeekStart)
	return err
}

func explain(err error) error {
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	_, ofDisk := errors.AsType[*os.PathError](err)
	switch {
	case tooLarge, problem.KindOf(err) != problem.Internal:
		return err
	case errors.Is(err, syscall.ENOSPC):
		return problem.Unavailable.Errorf("the server has no room for the upload in its temporary folder; free some space and try again")
	case ofDisk:
		return err
	}
	return problem.Invalid.Errorf("the upload was cut short or is not a well-formed multipart form; send it again")
}

// Close removes the form's files.
func (f *Form) Close() {
	for _, file := range f.spools {
		_ = file.Close()
	}
}

// Only refuses a form with any other fields than these. A misspelt one would otherwise be lost in silence.
func (f *Form) Only(fields []string) error {
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(f.values)), slices.Sorted(maps.Keys(f.files))) {
		if !slices.Contains(fields, name) {
			return problem.Fieldf(name, "is not a field of this form; choose among %s", human.List(fields, "and"))
		}
	}
	return nil
}

// Value returns a field, trimmed.
func (f *Form) Value(name string) string { return f.values.Get(name) }

// Values returns every field that is not a file.
func (f *Form) Values() url.Values { return f.values }

// File returns a file that the form must have.
func (f *Form) File(name string) (intake.File, error) {
	file, ok := f.files[name]
	if !ok {
		return file, problem.Fieldf(name, "no file was sent; choose one")
	}
	return file, nil
}

// Options returns the fields that say how to read a file.
func (f *Form) Options() tablefile.Options {
	return tablefile.Options{
		Sheet: f.Value("sheet"), Encoding: f.Value("encoding"), DateOrder: f.Value("date_order"),
		Decimal: f.Value("decimal"), TimeZone: f.Value("time_zone"), HeaderRow: f.Value("header_row"), Separator: f.Value("separator"),
	}
}

// Mapping returns the fields that name an order log's columns.
func (f *Form) Mapping() orders.Columns {
	columns := orders.Columns{Rates: f.Value("rate")}
	for _, input := range columns.Inputs() {
		*input.Value = f.Value(input.Name)
	}
	return columns
}

// Dataset returns the form as the upload of a dataset.
func (f *Form) Dataset() (upload customers.DatasetUpload, err error) {
	upload = customers.DatasetUpload{
		Name: f.Value("name"), Kind: customers.DatasetKind(f.Value("kind")), Options: f.Options(), Mapping: f.Mapping(),
	}
	if upload.File, err = f.File("file"); err != nil {
		return upload, err
	}
	upload.Replaces = f.Value("replaces")
	if upload.Confirmed, err = f.Flag(customers.ConfirmField); err != nil {
		return upload, err
	}
	if audience, ok := f.files["audience"]; ok {
		upload.Audience = &audience
	}
	upload.AsOf, err = f.asOf()
	return upload, err
}

// Flag reads a checkbox, or true or false.
func (f *Form) Flag(name string) (bool, error) {
	switch strings.ToLower(f.Value(name)) {
	case "true", "on":
		return true, nil
	case "false", "":
		return false, nil
	}
	return false, problem.Fieldf(name, "must be true or false")
}

func (f *Form) asOf() (time.Time, error) {
	if f.Value("as_of") == "" {
		return time.Time{}, nil
	}
	zone, err := time.LoadLocation(f.Value("time_zone"))
	if err != nil {
		return time.Time{}, problem.Fieldf("time_zone", "%q is not a time zone; write it like Europe/Berlin", f.Value("time_zone"))
	}
	asOf, err := notation.ParseTime(f.Value("as_of"), zone)
	if err != nil {
		return time.Time{}, problem.Fieldf("as_of", "%v", err)
	}
	return asOf.Time(), nil
}
