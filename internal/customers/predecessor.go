package customers

import (
	"cmp"
	"context"

	"seglift/base/problem"
	"seglift/storage"
	"seglift/table"
	"seglift/table/tablefile"
)

// predecessor is the current version of the list that a file is to join.
type predecessor struct {
	stored *storage.Dataset
	*DatasetDetail
	confirmed bool // the user has seen the doubts about its successor
}

// predecessorOf returns nil for an empty id.
func (s *Service) predecessorOf(ctx context.Context, replaces string, confirmed bool) (*predecessor, error) {
	if replaces == "" {
		return nil, nil
	}
	current, err := s.db.CurrentVersion(ctx, replaces)
	if problem.KindOf(err) == problem.NotFound {
		return nil, problem.Fieldf("replaces", "%v", err)
	}
	if err != nil {
		return nil, err
	}
	detail, err := s.datasetDetail(ctx, current)
	if err != nil {
		return nil, err
	}
	if detail.IDColumn == "" {
		return nil, problem.Fieldf("replaces", "%s goes by row numbers, so nobody in it can be found in another file; "+
			"upload this one as a new list, with an id column", current.Name)
	}
	return &predecessor{current, detail, confirmed}, nil
}

// withConventions fills in how the predecessor's dates and numbers were read. A file shows its own layout and encoding.
func (p *predecessor) withConventions(options tablefile.Options) tablefile.Options {
	if p == nil {
		return options
	}
	was := p.stored.Reading
	options.DateOrder = cmp.Or(options.DateOrder, was.DateOrder)
	options.Decimal = cmp.Or(options.Decimal, was.Decimal)
	options.TimeZone = cmp.Or(options.TimeZone, was.TimeZone)
	return options
}

// withColumns fills in the predecessor's name and kind, and those of its columns that the file has too.
func (p *predecessor) withColumns(upload DatasetUpload, file *tablefile.File) DatasetUpload {
	if p == nil {
		return upload
	}
	upload.Name = cmp.Or(upload.Name, p.Name)
	was, kind := p.stored.Reading.Columns, OrderLog
	if p.Orders == 0 {
		was.ID, kind = p.IDColumn, CustomerTable
	}
	upload.Kind = cmp.Or(upload.Kind, kind)
	if upload.Kind != kind {
		return upload
	}
	was = was.Within(func(column string) bool { return file.Find(column) != nil })
	earlier := was.Inputs()
	for i, input := range upload.Mapping.Inputs() {
		*input.Value = cmp.Or(*input.Value, *earlier[i].Value)
	}
	upload.Mapping.Rates = cmp.Or(upload.Mapping.Rates, was.Rates)
	return upload
}

// textColumns keeps the predecessor's text as text, in an export that happens to hold only digits there.
func (p *predecessor) textColumns() map[string]table.Kind {
	if p == nil {
		return nil
	}
	kinds := map[string]table.Kind{}
	for _, column := range p.Columns {
		if column.Kind == table.Text && column.Fault == "" && column.Missing < p.Customers {
			kinds[column.Name] = table.Text
		}
	}
	return kinds
}

func (u DatasetUpload) reading() storage.Reading {
	return storage.Reading{DateOrder: u.Options.DateOrder, Decimal: u.Options.Decimal, TimeZone: u.Options.TimeZone, Columns: u.Mapping}
}
