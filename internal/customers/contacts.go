package customers

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"seglift/cluster/feature"
	"seglift/internal/people/directory"
	"seglift/internal/snapshot"
	"seglift/storage"
	"seglift/table"
	"seglift/table/vocabulary"
)

// The roles of the columns that say where and whether a customer is mailed. No segmentation uses such a column.
const (
	AddressRole = feature.Role(vocabulary.AddressRole)
	ConsentRole = feature.Role(vocabulary.ConsentRole)
	OptOutRole  = feature.Role(vocabulary.OptOutRole)
)

// IsContactRole reports whether a role is one of those.
func IsContactRole(role feature.Role) bool {
	return role == AddressRole || role == ConsentRole || role == OptOutRole
}

var contactReasons = map[feature.Role]string{
	AddressRole: "is where mail goes, and finds the customer in other files",
	ConsentRole: "says who may be contacted: a no keeps the customer out of every send",
	OptOutRole:  "says who has opted out: a yes, a date or a reason keeps the customer out of every send",
}

// contactSuggestion is what a dataset's contents say about its columns of addresses and consent.
type contactSuggestion struct {
	Suggested  vocabulary.Contacts                 `json:"suggested"`
	Possible   map[string][]vocabulary.ContactRole `json:"possible"`
	Suppressed int                                 `json:"suppressed"`
}

func suggestContacts(t *table.Table) *contactSuggestion {
	s := &contactSuggestion{Suggested: vocabulary.SuggestContacts(t), Possible: map[string][]vocabulary.ContactRole{}}
	for _, column := range t.Columns {
		roles := vocabulary.PossibleRoles(column)
		if role := s.Suggested.RoleOf(column.Name); role != "" && !slices.Contains(roles, role) {
			roles = append(roles, role)
		}
		s.Possible[column.Name] = roles
	}
	_, s.Suppressed = vocabulary.Forbidden(s.Suggested.Answers(t))
	return s
}

var suggestionMemo = snapshot.NewMemo[storage.Blob, snapshot.Fixed](func(s *contactSuggestion) int { return 100 * len(s.Possible) })

// suggestion works out again what a dataset from before these roles lacks.
func (s *Service) suggestion(ctx context.Context, dataset *storage.Dataset) (*contactSuggestion, error) {
	return suggestionMemo.Get(ctx, s.store, dataset.BlobID, snapshot.Fixed{}, func(ctx context.Context) (*contactSuggestion, error) {
		suggestion, err := suggestionPart.Get(ctx, s.db, dataset.BlobID)
		if err != nil || suggestion != nil {
			return suggestion, err
		}
		stored, err := customersPart.Open(ctx, s.db, dataset.BlobID)
		if err != nil {
			return nil, err
		}
		customers, err := stored.Read(ctx)
		if err != nil {
			return nil, err
		}
		return suggestContacts(customers), nil
	})
}

// contactColumns returns a dataset's, as corrected or else as suggested.
func (s *Service) contactColumns(ctx context.Context, dataset *storage.Dataset) (vocabulary.Contacts, error) {
	if dataset.Contacts != nil {
		return *dataset.Contacts, nil
	}
	suggestion, err := s.suggestion(ctx, dataset)
	if err != nil {
		return vocabulary.Contacts{}, err
	}
	return suggestion.Suggested, nil
}

func (c DatasetColumn) hasCorrectedContact() bool {
	return c.Role != c.Suggested && (IsContactRole(c.Role) || IsContactRole(c.Suggested))
}

// contactsFor carries a list's corrected roles on to its next version. A column that is new there is as suggested.
func (p *predecessor) contactsFor(customers *table.Table) *vocabulary.Contacts {
	if p.stored.Contacts == nil {
		return nil
	}
	contacts := vocabulary.SuggestContacts(customers)
	for _, earlier := range p.Columns {
		if column := customers.Column(earlier.Name); column != nil && earlier.hasCorrectedContact() {
			contacts = contacts.With(column.Name, p.stored.Contacts.RoleOf(earlier.Name))
		}
	}
	return &contacts
}

// suppressedMemo is of the corrected columns that its version lists.
var suppressedMemo = snapshot.NewMemo[storage.Blob, string](func(int) int { return 0 })

// showContacts gives a dataset's columns of addresses and consent their roles.
func (s *Service) showContacts(ctx context.Context, dataset *storage.Dataset, detail *DatasetDetail) error {
	suggestion, err := s.suggestion(ctx, dataset)
	if err != nil {
		return err
	}
	contacts := suggestion.Suggested
	detail.Suppressed = suggestion.Suppressed
	if dataset.Contacts != nil {
		contacts = *dataset.Contacts
		version := fmt.Sprintf("%q", contacts)
		detail.Suppressed, err = suppressedMemo.Get(ctx, s.store, dataset.BlobID, version, func(ctx context.Context) (int, error) {
			rows, err := s.readPeople(ctx, dataset)
			_, count := vocabulary.Forbidden(rows.Consent)
			return count, err
		})
	}
	detail.AddressColumn, detail.ConsentColumn = contacts.Address, strings.Join(contacts.ConsentColumns(), ", ")
	for i := range detail.Columns {
		column := &detail.Columns[i]
		for _, role := range suggestion.Possible[column.Name] {
			column.Roles = append(column.Roles, feature.Role(role))
		}
		if role := suggestion.Suggested.RoleOf(column.Name); role != "" {
			column.Suggested, column.Reason = feature.Role(role), ""
		}
		if role := feature.Role(contacts.RoleOf(column.Name)); role != "" {
			column.Role, column.Reason = role, contactReasons[role]
		}
	}
	return err
}

// Choices returns the corrections that a dataset's segmentations start from. They leave out its addresses and consent.
func (s *Service) Choices(ctx context.Context, dataset *storage.Dataset) ([]feature.Choice, error) {
	summary, err := summaryPart.Get(ctx, s.db, dataset.BlobID)
	if err != nil {
		return nil, err
	}
	contacts, err := s.contactColumns(ctx, dataset)
	var leftOut []feature.Choice
	for _, column := range summary.Columns {
		if contacts.RoleOf(column.Name) != "" && column.Suggested != feature.Ignored {
			leftOut = append(leftOut, feature.Choice{Column: column.Name, Role: feature.Ignored})
		}
	}
	return overrideChoices(leftOut, dataset.Choices), err
}

// DoNotContact returns, as the only column, who of a dataset must not be contacted for any reason.
func (s *Service) DoNotContact(ctx context.Context, datasetID string) ([]*table.Column, error) {
	group, err := s.people.Group(ctx, datasetID)
	if err != nil {
		return nil, err
	}
	return doNotContact(group.Suppressed()), nil
}

func doNotContact(marks []bool) []*table.Column {
	column := &table.Column{Name: "do_not_contact", Kind: table.Flag, Numbers: make([]float64, len(marks))}
	for row, suppressed := range marks {
		if suppressed {
			column.Numbers[row] = 1
		}
	}
	return []*table.Column{column}
}

// Join returns, for each of one dataset's customers, the row of the same person in another, or -1.
func (s *Service) Join(ctx context.Context, datasetID, otherID string) ([]int32, error) {
	return s.people.Join(ctx, []string{datasetID}, []string{otherID})
}

// PeopleFiles lists what the datasets say of people. That of a dataset's own rows has the dataset's id.
func (s *Service) PeopleFiles(ctx context.Context) (files []directory.File, err error) {
	datasets, err := s.db.Datasets(ctx)
	for _, dataset := range datasets {
		file := directory.File{
			DatasetID: dataset.ID, Name: dataset.Name, AsOf: dataset.AsOf, Stored: dataset.CreatedAt, TakenBack: dataset.TakenBackAt != nil,
		}
		file.Version = fmt.Sprintf("%s %q %t", dataset.BlobID, dataset.Contacts, file.TakenBack)
		if file.AsOf.After(file.Stored) { // it may be tomorrow's date
			file.AsOf = file.Stored
		}
		for _, side := range sideLists {
			file.ID = side.fileID(dataset.ID)
			file.Read = func(ctx context.Context) (directory.Rows, error) { return side.read(ctx, s.db, dataset.BlobID) }
			files = append(files, file)
		}
		file.ID = dataset.ID
		file.Read = func(ctx context.Context) (directory.Rows, error) { return s.readPeople(ctx, &dataset) }
		files = append(files, file)
	}
	return files, err
}

func (s *Service) readPeople(ctx context.Context, dataset *storage.Dataset) (rows directory.Rows, err error) {
	contacts, err := s.contactColumns(ctx, dataset)
	if err != nil {
		return rows, err
	}
	stored, err := customersPart.Open(ctx, s.db, dataset.BlobID)
	if err != nil {
		return rows, err
	}
	rows.Len = dataset.Customers
	consent := &table.Table{}
	for _, listed := range stored.Columns {
		role := contacts.RoleOf(listed.Name)
		if role == "" {
			continue
		}
		column, err := stored.Column(ctx, listed.Name)
		switch {
		case err != nil:
			return rows, err
		case role == vocabulary.AddressRole:
			rows.Addresses = vocabulary.Addresses(column)
		default:
			consent.Columns = append(consent.Columns, column)
		}
	}
	rows.Consent = contacts.Answers(consent)
	if stored.IDColumn != "" {
		rows.IDs, err = stored.IDs(ctx)
	}
	return rows, err
}
