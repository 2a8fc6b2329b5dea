package tablefile

import (
	"seglift/table"
	"seglift/table/vocabulary"
)

// sample returns the first rows of every column, as text.
func (f *File) sample() *table.Table {
	const mostRows = 1000
	top, sample := f.Top(f.Fields...), &table.Table{}
	for _, field := range f.Fields {
		var cells table.Strings
		for row := range min(top.Len(), mostRows) {
			cells.Append(top.cell(field, row))
		}
		sample.Columns = append(sample.Columns, cells.Column(field.Name))
	}
	return sample
}

// AddressField returns the column of customers' e-mail addresses, going by its header and its first rows, or nil.
func (f *File) AddressField() *Field { return f.addressField(f.sample()) }

func (f *File) addressField(sample *table.Table) *Field {
	if name := vocabulary.SuggestContacts(sample).Address; name != "" {
		return f.Find(name)
	}
	return f.Find(vocabulary.EmailNames...)
}

// ConsentColumns returns the headers of the columns that may say who can be contacted, for [Want.Columns].
func (f *File) ConsentColumns() (headers []string) {
	for _, field := range f.consentFields(f.sample()) {
		headers = append(headers, field.Name)
	}
	return headers
}

// consentFields takes in a column whose first rows all say "subscribed", since the refusals may come further down.
func (f *File) consentFields(sample *table.Table) (fields []*Field) {
	const mostStatuses = 50
	for i, field := range f.Fields {
		levels, hasStatus := sample.Columns[i].Levels, false
		for level := range min(levels.Len(), mostStatuses) {
			hasStatus = hasStatus || vocabulary.ReadStatus(levels.At(level)) != vocabulary.Unstated
		}
		if hasStatus || vocabulary.RefusalTest(field.Name) != nil {
			fields = append(fields, field)
		}
	}
	return fields
}
