package customers

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/internal/intake"
	"seglift/internal/people/directory"
	"seglift/storage"
	"seglift/table"
	"seglift/table/contactfile"
	"seglift/table/orders"
	"seglift/table/tablefile"
	"seglift/table/vocabulary"
)

// DatasetKind says what one row of an uploaded file is.
type DatasetKind string

const (
	CustomerTable DatasetKind = "customers"
	OrderLog      DatasetKind = "orders"
)

// DatasetUpload is a file to store as a dataset, and how to read it. Only File is required.
type DatasetUpload struct {
	File     intake.File
	Name     string
	Kind     DatasetKind // by default, recognised from the header and Mapping
	Options  tablefile.Options
	Mapping  orders.Columns // its ID also names the id column of a customer table
	Audience *intake.File   // a subscriber export: only those subscribed are kept
	AsOf     time.Time      // by default, now

	// Replaces is any version of the list whose next version this is. What the upload leaves unsaid is then as in the current one.
	Replaces string
	// Confirmed accepts a version that would be questioned.
	Confirmed bool
}

// Upload reads a table of customers, or makes one from an order log, and stores it.
// A refused file stores nothing.
func (s *Service) Upload(ctx context.Context, upload DatasetUpload) (detail *DatasetDetail, err error) {
	previous, err := s.predecessorOf(ctx, upload.Replaces, upload.Confirmed)
	if err != nil {
		return nil, err
	}
	err = s.read(ctx, upload, previous, func(ctx context.Context, content *datasetContent) error {
		detail, err = s.saveDataset(ctx, content)
		return err
	})
	return detail, err
}

// Read is a whole table of customers, in memory.
type Read struct {
	Table *table.Table
	AsOf  time.Time
	// Consent is as [Service.DoNotContact] gives it.
	Consent []*table.Column
}

// ReadLike reads an upload as a dataset was read, and stores nothing.
func (s *Service) ReadLike(ctx context.Context, datasetID string, upload DatasetUpload, use func(context.Context, Read) error) error {
	dataset, err := s.db.Dataset(ctx, datasetID)
	if err != nil {
		return err
	}
	detail, err := s.datasetDetail(ctx, dataset)
	if err != nil {
		return err
	}
	like := &predecessor{stored: dataset, DatasetDetail: detail}
	return s.read(ctx, upload, like, func(ctx context.Context, content *datasetContent) error {
		t := content.customers
		contacts := cmp.Or(like.contactsFor(t), new(vocabulary.SuggestContacts(t)))
		rows := directory.Rows{Len: t.Len(), Consent: contacts.Answers(t)}
		if t.IDColumn != "" {
			rows.IDs = t.IDs
		}
		if addresses := t.Column(contacts.Address); addresses != nil {
			rows.Addresses = vocabulary.Addresses(addresses)
		}
		barred, err := s.people.Barred(ctx, rows)
		if err != nil {
			return err
		}
		return use(ctx, Read{t, content.asOf, doNotContact(barred)})
	})
}

// read reads an upload, as bulk work, in the manner of previous unless that is nil.
func (s *Service) read(
	ctx context.Context, upload DatasetUpload, previous *predecessor, use func(context.Context, *datasetContent) error,
) error {
	if upload.Kind != "" && upload.Kind != CustomerTable && upload.Kind != OrderLog {
		return problem.Fieldf("kind", "%q is not a kind of file; choose %s or %s", upload.Kind, CustomerTable, OrderLog)
	}
	asOf, err := s.SettleAsOf(upload.AsOf, s.db.Now())
	if err != nil {
		return err
	}
	upload.Options = previous.withConventions(upload.Options)
	var audience *tablefile.File
	if upload.Audience != nil {
		if audience, err = upload.Audience.Open(tablefile.Options{Encoding: upload.Options.Encoding}); err != nil {
			return err
		}
		defer audience.Close()
	}
	return upload.File.Read(ctx, s.store, upload.Options, func(ctx context.Context, file *tablefile.File) (err error) {
		upload := previous.withColumns(upload, file)
		content := &datasetContent{name: cmp.Or(intake.CleanName(upload.Name), file.Name), asOf: asOf}
		content.previous, content.reading = previous, upload.reading()
		if upload.isOrderLog(file) {
			err = content.readOrders(ctx, file, audience, upload.Mapping)
		} else {
			err = content.readCustomers(ctx, file, audience, upload.Mapping.ID)
			if problem.KindOf(err) == problem.Invalid && orders.IsLog(file) {
				err = errors.Join(err, problem.Fieldf("kind",
					"%s looks like an order log; if it is one, say that it has a row for each order", file.Name))
			}
		}
		if err == nil && audience != nil {
			err = content.readWholeAudience(ctx, audience)
		}
		if err != nil {
			return err
		}
		return use(ctx, content)
	})
}

func (u DatasetUpload) isOrderLog(file *tablefile.File) bool {
	if u.Kind != "" {
		return u.Kind == OrderLog
	}
	return u.Mapping != orders.Columns{ID: u.Mapping.ID} || orders.IsLog(file)
}

// datasetContent is a dataset before it is stored.
type datasetContent struct {
	previous *predecessor // nil for a new list
	reading  storage.Reading
	sourceID string // of the warehouse that it came from, if any

	name      string
	asOf      time.Time
	customers *table.Table
	reports   []table.Report

	// orders is nil unless the customers were made from it.
	orders                   *table.Table
	orderCount               int
	orderAddresses, audience directory.Rows
}

func (c *datasetContent) readCustomers(ctx context.Context, file, audience *tablefile.File, idColumn string) (err error) {
	if c.customers, err = file.Read(ctx, tablefile.Want{ID: idColumn, Kinds: c.previous.textColumns()}); err != nil {
		return err
	}
	c.reports = []table.Report{c.customers.Report}
	if audience == nil {
		return nil
	}
	// The export is matched by address if it has those and the customers do too, since its own ids are the sender's.
	ids, column := c.customers.IDs, ""
	if field := contactfile.AddressField(audience); field != nil {
		if own := vocabulary.SuggestContacts(c.customers).Address; own != "" {
			ids, column = vocabulary.Addresses(c.customers.Column(own)), field.Name
		} else if strings.Contains(ids.At(0), "@") {
			column = field.Name
		}
	}
	subscribers, report, err := contactfile.ReadSubscribers(ctx, audience, column)
	if err != nil {
		return err
	}
	var kept []int32
	for row, match := range table.NewIndex(subscribers).Rows(ids) {
		if match >= 0 {
			kept = append(kept, int32(row))
		}
	}
	if len(kept) == 0 {
		return problem.Fieldf("audience", "nobody in %s is a subscriber (%v); check that both files use the same kind of id", file.Name, report)
	}
	c.reports[0].Skip("not subscribed", ids.Len()-len(kept))
	c.customers, c.reports = c.customers.Take(kept), append(c.reports, report)
	return nil
}

// staleLog is how long after its last order a log's as-of time is probably a mistake.
const staleLog = 60 * 24 * time.Hour

func (c *datasetContent) readOrders(ctx context.Context, file, audience *tablefile.File, mapping orders.Columns) error {
	log, err := orders.Read(ctx, file, mapping)
	if err != nil {
		return err
	}
	if log.OrderCount() == 0 {
		return problem.Invalid.Errorf("%s holds only returns and cancelled orders; export the orders too", file.Name)
	}
	var subscribers *table.Strings
	if audience != nil {
		c.reports = make([]table.Report, 1)
		if subscribers, c.reports[0], err = log.ReadAudience(ctx, audience); err != nil {
			return err
		}
	}
	c.customers = log.Features(c.asOf, subscribers)
	first, last := log.Span()
	if c.customers.Len() == 0 || !first.Before(c.asOf) {
		return problem.Fieldf("as_of", "%s has no order before %s; its first is from %s, so choose a later time",
			file.Name, human.Time(c.asOf), human.Time(first))
	}
	report := c.customers.Report
	if c.asOf.Sub(last) > staleLog {
		report.Warnings = append(report.Warnings, problem.Warningf("stale_orders",
			"the last order is from %s, long before the as-of time, so every customer looks lapsed; "+
				"upload a newer export, or this one with an as-of date just after that", human.Time(last)))
	}
	c.reports = append([]table.Report{report}, c.reports...)
	c.orders, c.orderCount = log.Table(), log.OrderCount()
	return c.readOrderAddresses(ctx, file, mapping)
}

// SettleAsOf checks an as-of time that a user gave. It may be up to a day ahead, so that tomorrow's date takes in today's orders.
func (s *Service) SettleAsOf(given, otherwise time.Time) (time.Time, error) {
	if given.IsZero() {
		return otherwise, nil
	}
	if given.After(s.db.Now().AddDate(0, 0, 1)) {
		return given, problem.Fieldf("as_of", "%s is in the future; give the time at which the data was exported, or none for now",
			human.Time(given))
	}
	return given.UTC().Truncate(time.Microsecond), nil
}
