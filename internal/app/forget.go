package app

import (
	"context"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/internal/people"
	"seglift/storage"
)

// Erasure counts what [App.Forget] found and erased. It names nobody.
type Erasure struct {
	Customers int `json:"customers" doc:"Distinct ids that were asked for."`
	Datasets  int `json:"datasets" doc:"Datasets that held any of them."`
	Records   int `json:"records" doc:"Rows, orders, events and list entries that were erased."`
}

// String says in a sentence what was erased.
func (e *Erasure) String() string {
	asked := human.Quantity(e.Customers, "customer")
	if e.Records == 0 {
		return "Nothing is stored about the " + asked + " named. Ids keep their letter case and leading zeros, so check the spelling."
	}
	return "Looked for " + asked + " and erased " + human.Quantity(e.Records, "record") + "."
}

// Forget erases customers' ids and attributes everywhere, for good. A customer is named by id, or
// by the e-mail address that a dataset holds for them. Their rows stay, blank, so that arm sizes
// and closed readouts keep their counts.
func (a *App) Forget(ctx context.Context, named []string) (*Erasure, error) {
	asked := people.NewSet(named)
	if asked.IDs.Len() == 0 {
		return nil, problem.Fieldf("customer_ids", "name at least one customer, by id or e-mail address")
	}
	erasure := &Erasure{Customers: asked.IDs.Len()}
	err := a.db.Erase(ctx, func(ctx context.Context) error {
		who, err := a.withAliases(ctx, asked)
		if err != nil {
			return err
		}
		if erasure.Datasets, erasure.Records, err = a.Customers.Erase(ctx, asked, who, a.Segments.Erase); err != nil {
			return err
		}
		for _, erase := range []func(context.Context, *people.Set) (int, error){a.Events.Erase, a.People.Erase, a.Experiments.Erase} {
			records, err := erase(ctx, who)
			if err != nil {
				return err
			}
			erasure.Records += records
		}
		if err := a.db.Raise(ctx, storage.ServingEpoch); err != nil {
			return err
		}
		return a.db.Audit(ctx, "customer.forget", "", human.Quantity(erasure.Customers, "customer")+", "+human.Quantity(erasure.Records, "record"))
	})
	if err != nil {
		return nil, err
	}
	return erasure, nil
}

// withAliases adds to the ids asked for the others by which the same people go. Links are followed one
// step only, so that an address that many share, such as a shop's placeholder, does not take them all with it.
func (a *App) withAliases(ctx context.Context, asked *people.Set) (*people.Set, error) {
	inDatasets, err := a.Customers.Aliases(ctx, asked)
	if err != nil {
		return nil, err
	}
	aliases, err := a.Experiments.Aliases(ctx, asked)
	for row := range asked.IDs.Len() {
		aliases = append(aliases, asked.IDs.At(row))
	}
	return people.NewSet(append(aliases, inDatasets...)), err
}
