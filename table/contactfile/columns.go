package contactfile

import (
	"seglift/table"
	"seglift/table/tablefile"
	"seglift/table/vocabulary"
)

// sampleOf returns the first rows of every column, as text.
func sampleOf(f *tablefile.File) *table.Table {
	const mostRows = 1000
	top, sample := f.Top(f.Fields...), &table.Table{}
	for _, field := range f.Fields {
		var cells table.Strings
		for row := range min(top.Len(), mostRows) {
			cells.Append(top.Text(field, row))
		}
		sample.Columns = append(sample.Columns, cells.Column(field.Name))
	}
	return sample
}

// AddressField returns the column of customers' e-mail addresses, going by its header and its first rows, or nil.
func AddressField(f *tablefile.File) *tablefile.Field { return addressField(f, sampleOf(f)) }

func addressField(f *tablefile.File, sample *table.Table) *tablefile.Field {
	if name := vocabulary.SuggestContacts(sample).Address; name != "" {
		return f.Find(name)
	}
	return f.Find(vocabulary.EmailNames...)
}

// ConsentColumns returns the headers of the columns that may say who can be contacted, for [tablefile.Want.Columns].
func ConsentColumns(f *tablefile.File) (headers []string) {
	for _, field := range consentFields(f, sampleOf(f)) {
		headers = append(headers, field.Name)
	}
	return headers
}

// consentFields takes in a column whose first rows all say "subscribed", since the refusals may come further down.
func consentFields(f *tablefile.File, sample *table.Table) (fields []*tablefile.Field) {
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
