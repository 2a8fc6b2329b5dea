// Package intake takes in the files that users bring to the service.
package intake

import (
	"cmp"
	"context"
	"io"
	"strings"
	"unicode"

	"seglift/internal/snapshot"
	"seglift/table/tablefile"
)

// File is a file that a user brings, in any format that package table reads.
type File struct {
	Name    string
	Content io.Reader
}

// Open opens the file under its cleaned name.
func (f File) Open(options tablefile.Options) (*tablefile.File, error) {
	return tablefile.OpenReader(f.Content, cmp.Or(CleanName(f.Name), "the upload"), options)
}

// CleanName makes a typed or uploaded name fit for one line of a list.
func CleanName(name string) string {
	const maxRunes = 200
	words := strings.FieldsFunc(name, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	runes := []rune(strings.Join(words, " "))
	return string(runes[:min(len(runes), maxRunes)])
}

// Read opens a user's file, and reads it as bulk work of the store. Large files take turns.
func (f File) Read(
	ctx context.Context, store *snapshot.Store, options tablefile.Options, read func(context.Context, *tablefile.File) error,
) error {
	var file *tablefile.File
	err := store.Bulk(ctx, func(ctx context.Context) (err error) {
		if file == nil { // the work may start over, but a reader cannot
			if file, err = f.Open(options); err != nil {
				return err
			}
		}
		if file.IsLarge() {
			return store.Alone(ctx, func() error { return read(ctx, file) })
		}
		return read(ctx, file)
	})
	if file != nil {
		_ = file.Close()
	}
	return err
}
