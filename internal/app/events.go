package app

import (
	"context"
	"maps"
	"slices"
	"sync"

	"seglift/analysis/event"
	"seglift/base/human"
	"seglift/base/problem"
	"seglift/internal/events"
	"seglift/internal/experiments"
	"seglift/storage"
)

// AddEvents stores the events of one request, all or none, and returns once they are durable.
// Sending them again changes no count.
func (a *App) AddEvents(ctx context.Context, received []event.Event) error {
	if err := events.NameCalls(received); err != nil {
		return err
	}
	load := a.Events.Log.NewLoads(1)
	labels := map[event.Label]bool{}
	for i, e := range received {
		received[i].Load = load
		labels[event.Label{Name: e.Name, Campaign: e.Campaign, Experiment: e.Experiment}] = true
	}
	sends, err := a.newSendCheck(ctx)
	if err != nil {
		return err
	}
	for label := range labels {
		if err := sends.check(ctx, label); err != nil {
			return err
		}
	}
	return a.Events.Append(ctx, received)
}

// sendCheck refuses a sent event that belongs to no test, which would otherwise be lost in silence.
type sendCheck struct {
	app        *App
	translator event.Translator
	known      sync.Map // the experiments that were found
}

func (a *App) newSendCheck(ctx context.Context) (*sendCheck, error) {
	translator, err := a.Events.Translator(ctx)
	return &sendCheck{app: a, translator: translator}, err
}

func (c *sendCheck) checkBatch(ctx context.Context, batch *event.Batch) error {
	labels, _ := batch.Labels()
	for _, label := range labels {
		if err := c.check(ctx, label); err != nil {
			return err
		}
	}
	return nil
}

func (c *sendCheck) check(ctx context.Context, label event.Label) error {
	label = c.translator.Translate(label)
	if _, known := c.known.Load(label.Experiment); known || label.Name != event.Sent {
		return nil
	}
	if label.Experiment == "" {
		return problem.Fieldf("experiment_id", "a sent event must say which test it belongs to; "+
			"give its experiment_id, or map its campaign to one")
	}
	_, err := c.app.Experiments.Run(ctx, label.Experiment)
	if kind := problem.KindOf(err); kind == problem.NotFound || kind == problem.Conflict {
		return problem.Fieldf("experiment_id", "%v", err)
	}
	if err == nil {
		c.known.Store(label.Experiment, true)
	}
	return err
}

// SaveEventMapping replaces the mapping. It also applies to the events that have already arrived.
func (a *App) SaveEventMapping(ctx context.Context, mapping event.Mapping) error {
	if err := mapping.Validate(); err != nil {
		return err
	}
	if err := a.checkMappedTests(ctx, mapping); err != nil {
		return err
	}
	err := a.db.Write(ctx, func(ctx context.Context) error {
		if err := a.db.AddEventMapping(ctx, mapping); err != nil {
			return err
		}
		if err := a.db.Raise(ctx, storage.ServingEpoch); err != nil {
			return err
		}
		return a.db.Audit(ctx, "events.map", "",
			human.Quantity(len(mapping.Events), "event name")+", "+human.Quantity(len(mapping.Campaigns), "campaign"))
	})
	if err != nil {
		return err
	}
	return a.Events.FindRefusals(context.WithoutCancel(ctx))
}

// checkMappedTests refuses a campaign that is mapped to no test of ours, whose sends would be lost in silence.
func (a *App) checkMappedTests(ctx context.Context, mapping event.Mapping) error {
	records, err := a.Experiments.Records(ctx)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(mapping.Campaigns)) {
		id := experiments.TestID(mapping.Campaigns[name].Experiment)
		if id != "" && !slices.ContainsFunc(records, func(r *experiments.Record) bool { return r.ID == id }) {
			return problem.Fieldf("campaigns", "%q is mapped to %q, and no experiment has that id; correct it", name, id)
		}
	}
	return nil
}
