package people

import (
	"context"
	"errors"
	"slices"
	"sync"

	"seglift/internal/people/directory"
	"seglift/storage"
	"seglift/table"
)

// Identities names the state of who is who. Unlike a [Version], it stays as it is when someone says no.
type Identities struct {
	basis
	lastLink int64
}

// Identities returns the present state.
func (s *Service) Identities(ctx context.Context) (Identities, error) {
	version, err := s.Version(ctx)
	if err != nil {
		return Identities{}, err
	}
	lastLink, err := s.db.LastAddressLink(ctx)
	return Identities{version.basis, lastLink}, err
}

// directories keeps the latest directory, and that of the files alone, to which new links are added.
type directories struct {
	mu              sync.Mutex
	version         Version
	ofFiles, linked *directory.Directory
	lastLink        int64
}

// current returns who is who now, and the last link that it has. A file that it needs may be newer than the epochs say.
func (s *Service) current(ctx context.Context, needed ...string) (d *directory.Directory, lastLink int64, err error) {
	version, err := s.Version(ctx)
	if err != nil {
		return nil, 0, err
	}
	known := &s.directories
	known.mu.Lock()
	defer known.mu.Unlock()
	if known.ofFiles == nil || version.erasures > known.version.erasures {
		known.ofFiles, known.linked = directory.New(), nil
	}
	if known.linked == nil || version.changes > known.version.changes || !known.ofFiles.HasFiles(needed) {
		if err := whileDeleting(func() error { return s.readFiles(ctx, known) }); err != nil {
			return nil, 0, err
		}
	}
	if known.linked == nil || version.additions > known.version.additions {
		if err := s.readLinks(ctx, known); err != nil {
			return nil, 0, err
		}
	}
	if version.Number() > known.version.Number() {
		known.version = version
	}
	if !known.linked.HasFiles(needed) {
		return nil, 0, storage.ErrBlobGone
	}
	return known.linked, known.lastLink, nil
}

// whileDeleting repeats a read that found something gone, which had been listed a moment before.
func whileDeleting(read func() error) (err error) {
	for range 3 {
		err = read()
		if !errors.Is(err, storage.ErrBlobGone) {
			break
		}
	}
	return err
}

func (s *Service) readFiles(ctx context.Context, known *directories) error {
	files, err := s.files(ctx)
	if err != nil {
		return err
	}
	next, err := known.ofFiles.With(ctx, files)
	if err == nil && next != known.ofFiles {
		known.ofFiles, known.linked = next, nil
	}
	return err
}

func (s *Service) readLinks(ctx context.Context, known *directories) error {
	if known.linked != nil {
		newer, err := s.db.AddressLinks(ctx, known.lastLink)
		if err != nil || len(newer) == 0 {
			return err
		}
	}
	links, err := s.db.AddressLinks(ctx, 0)
	if err != nil {
		return err
	}
	known.linked, known.lastLink = known.ofFiles.WithLinks(linkColumns(links)), 0
	if len(links) > 0 {
		known.lastLink = links[len(links)-1].ID
	}
	return nil
}

func linkColumns(links []storage.AddressLink) (ids, addresses *table.Strings) {
	ids, addresses = new(table.Strings), new(table.Strings)
	for _, l := range links {
		ids.Append(l.CustomerID)
		addresses.Append(l.Address)
	}
	return ids, addresses
}

// Keys returns the present keys, which cover at least the given files.
func (s *Service) Keys(ctx context.Context, fileIDs ...string) (directory.Keys, error) {
	d, err := s.Directory(ctx, fileIDs...)
	if err != nil {
		return directory.Keys{}, err
	}
	return d.Keys(), nil
}

// Directory returns who is who now. It has at least the given files.
func (s *Service) Directory(ctx context.Context, fileIDs ...string) (*directory.Directory, error) {
	d, _, err := s.current(ctx, fileIDs...)
	return d, err
}

// Join returns, for each row of our files, the row of theirs that is the same person, or -1.
func (s *Service) Join(ctx context.Context, ours, theirs []string) ([]int32, error) {
	d, err := s.Directory(ctx, slices.Concat(ours, theirs)...)
	if err != nil {
		return nil, err
	}
	return d.Join(ours, theirs), nil
}
