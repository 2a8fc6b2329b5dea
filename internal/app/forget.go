package app

import (
	"context"
	"errors"
	"strings"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/internal/customers"
	"seglift/internal/people"
	"seglift/storage"
	"seglift/table/notation"
)

// ErasureRequest names those who asked to be forgotten, by id or e-mail address.
type ErasureRequest struct {
	people.Naming
	// DatasetID says whose ids are meant, where unrelated datasets use the same ones for different people.
	DatasetID string
}

// Erasure is what [App.Erase] erased, or what it would.
type Erasure struct {
	Customers int               `json:"customers" doc:"Distinct ids and addresses that were asked for."`
	People    int               `json:"people" doc:"The people whom they named."`
	Datasets  int               `json:"datasets" doc:"Datasets that held any of them."`
	Records   int               `json:"records" doc:"Rows, orders, events and list entries that were erased."`
	NotFound  []string          `json:"not_found" doc:"The entries that named nobody."`
	Warnings  []problem.Warning `json:"warnings"`

	// The rest is for the page that shows what will go.
	Found                         []people.Person    `json:"-"`
	InDatasets                    []customers.Erased `json:"-"`
	Events, Placements, ListItems int                `json:"-"`
}

// String says in a sentence or two what was erased.
func (e *Erasure) String() string {
	if e.Records == 0 {
		return "Nothing is stored about the " + human.Quantity(e.Customers, "customer") + " named. " + spellingAdvice
	}
	erased := "Erased " + human.Quantity(e.People, "customer") + ", in " + human.Quantity(e.Records, "record") + "."
	return strings.TrimSpace(erased + " " + e.Missing())
}

const spellingAdvice = "Ids keep their letter case and leading zeros, so check the spelling."

// Missing names the entries that named nobody, if there are any.
func (e *Erasure) Missing() string {
	const mostNamed = 10
	if len(e.NotFound) == 0 {
		return ""
	}
	named := notation.QuoteAll(e.NotFound[:min(len(e.NotFound), mostNamed)])
	if len(e.NotFound) > mostNamed {
		named = append(named, human.Count(len(e.NotFound)-mostNamed)+" more")
	}
	return "Nothing is stored about " + human.List(named, "or") + ". " + spellingAdvice
}

// Erase removes people's ids and attributes everywhere, for good, under every id and address that is surely theirs.
// Their rows stay, blank, so that arm sizes and closed readouts keep their counts. They stay suppressed.
func (a *App) Erase(ctx context.Context, request ErasureRequest) (*Erasure, error) {
	return a.forget(ctx, request, func(ctx context.Context, who *people.Match, erase func(context.Context) error) error {
		if err := a.Experiments.KeepPlaces(ctx, who); err != nil {
			return err
		}
		return a.db.Erase(ctx, erase)
	})
}

// PreviewErasure says what [App.Erase] would erase, and changes nothing.
func (a *App) PreviewErasure(ctx context.Context, request ErasureRequest) (*Erasure, error) {
	return a.forget(ctx, request, func(ctx context.Context, _ *people.Match, erase func(context.Context) error) error {
		return a.db.Rehearse(ctx, erase)
	})
}

// erasureRunner runs the erasure of some people, for good or as a preview.
type erasureRunner func(ctx context.Context, who *people.Match, erase func(context.Context) error) error

func (a *App) forget(ctx context.Context, request ErasureRequest, run erasureRunner) (*Erasure, error) {
	const attempts = 5
	for attempt := 1; ; attempt++ {
		who, err := a.People.Match(ctx, request.Naming, request.DatasetID)
		if err != nil {
			return nil, err
		}
		var erasure *Erasure
		err = run(ctx, who, func(ctx context.Context) (err error) {
			erasure, err = a.eraseMatch(ctx, who)
			return err
		})
		if !errors.Is(err, storage.ErrStaleRehearsal) || attempt == attempts {
			return erasure, err
		}
	}
}

func (a *App) eraseMatch(ctx context.Context, who *people.Match) (_ *Erasure, err error) {
	e := &Erasure{Customers: who.Named(), Warnings: who.Warnings()}
	if e.InDatasets, err = a.Customers.Erase(ctx, who, a.Segments.Erase); err != nil {
		return nil, err
	}
	if e.Placements, err = a.Experiments.Erase(ctx, who); err != nil {
		return nil, err
	}
	if e.Events, err = a.Events.Erase(ctx, who); err != nil {
		return nil, err
	}
	if e.ListItems, err = a.People.Erase(ctx, who); err != nil {
		return nil, err
	}
	e.Found, e.NotFound = who.People(), who.NotFound()
	e.People, e.Datasets, e.Records = len(e.Found), len(e.InDatasets), e.Placements+e.Events+e.ListItems
	for _, dataset := range e.InDatasets {
		e.Records += dataset.Records
	}
	return e, a.db.Audit(ctx, "customer.forget", "", human.Quantity(e.Customers, "customer")+", "+human.Quantity(e.Records, "record"))
}
