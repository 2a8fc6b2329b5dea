package planning

import (
	"cmp"
	"net/http"
	"slices"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/cluster/feature"
	"seglift/design"
	"seglift/handlers/pages/site"
	"seglift/internal/customers"
	"seglift/internal/experiments"
	"seglift/internal/segments"
	"seglift/web"
)

type draftView struct {
	site.Frame
	Experiment   *experiments.Experiment
	Segmentation *segments.Segmentation
	Plan         *planForm
	Symbol       string
	HasOrders    bool
	// Spend is what a buyer spent in the order log's last window, or empty.
	Spend string
	// Covariates are the columns that could be, and Forerunners the tests that it could build on.
	Covariates, Forerunners []web.Option
	Columns, Segments       []web.Option
	Forecast                forecastView
	// Seen is the version of the draft that the form was made from.
	Seen string
}

// AdvancedFaulty reports whether a problem lies among the folded options.
func (v draftView) AdvancedFaulty() bool {
	return v.Form.Faulty("arms", "alpha", "power", "metric", "margin_rate", "spend_", "adjust", "covariates", "waves", "household",
		"generic_campaign", "planned_sends") || slices.ContainsFunc(v.Plan.Segments, v.SegmentFaulty)
}

// SegmentFaulty reports whether a problem lies among a segment's folded options.
func (v draftView) SegmentFaulty(row planSegment) bool {
	return slices.ContainsFunc([]string{"campaign", "per_arm", "margin", "extra_cost", "fixed_cost", "mismatched", "offer_cost", "arms"},
		func(name string) bool { return v.Form.Faulty(row.Field + name) })
}

func (p Pages) EditDraft(r Request) error {
	t := r.asStored()
	forecast := p.liveForecast(r.Context, t)
	t.form.Problems = nil // nothing is wrong with a form that has yet to be filled in
	return p.renderDraft(r, http.StatusOK, t, forecast)
}

// VariantsInUse reports whether the folded variants have anything to show.
func (v draftView) VariantsInUse() bool {
	return v.Form.Faulty("variants") || v.Plan.control == design.Holdout ||
		slices.ContainsFunc(v.Plan.Variants, func(row planVariant) bool { return row.Name != "" })
}

func (p Pages) renderDraft(r Request, status int, t *typed, forecast forecastView) error {
	ctx, plan := r.Request.Context(), t.draft.Plan
	dataset, err := p.App.Customers.Dataset(ctx, r.segmentation.DatasetID)
	if err != nil {
		return err
	}
	past, err := p.App.Segments.LastWindow(ctx, r.segmentation.ID, &design.Plan{Window: r.experiment.Plan.Window})
	if err != nil && problem.KindOf(err) != problem.Invalid { // a log that cannot tell costs only a hint
		return err
	}
	forerunners, err := p.App.Drafts.Forerunners(ctx, r.stored())
	if err != nil {
		return err
	}
	view := draftView{
		Frame:      site.NewFrame(r.Context, site.Home, "Plan a test").With(t.form),
		Experiment: r.experiment, Segmentation: r.segmentation, Plan: t.fields, Forecast: forecast,
		Seen:   cmp.Or(t.draft.Replaces, r.stored().Version()),
		Symbol: human.CurrencySymbol(plan.Currency), HasOrders: dataset.Orders > 0, Columns: site.ColumnOptions(dataset),
		Segments:    site.Options(t.fields.Offered(), func(s planSegment) web.Option { return site.Named(s.Name) }),
		Covariates:  chosenFirst(plan.Covariates, covariateOptions(dataset)),
		Forerunners: chosenFirst(plan.BuildsOn, site.Options(forerunners, forerunnerOption)),
	}
	if past != nil && past.SpendPerBuyer > 0 {
		view.Spend = human.Money(past.SpendPerBuyer, plan.Currency)
	}
	return p.Render(r.Context, status, "draft", view)
}

func covariateOptions(dataset *customers.DatasetDetail) (usable []web.Option) {
	for _, column := range dataset.Columns {
		if slices.Contains([]feature.Role{feature.Number, feature.Ordered, feature.Category, feature.Flag, feature.Date}, column.Role) {
			usable = append(usable, site.Named(column.Name))
		}
	}
	return usable
}

func forerunnerOption(r *experiments.Record) web.Option {
	return web.Option{Value: r.ID, Label: r.Plan.Name, Hint: "Sent on " + human.Time(r.Protocol.SendAt.In(r.Plan.Location()))}
}

// chosenFirst keeps what a plan has chosen, in its order, even where it would not be offered.
func chosenFirst(chosen []string, offered []web.Option) (all []web.Option) {
	for _, value := range chosen {
		option := site.Named(value)
		if at := slices.IndexFunc(offered, func(o web.Option) bool { return o.Value == value }); at >= 0 {
			option = offered[at]
		}
		all = append(all, option)
	}
	return append(all, slices.DeleteFunc(offered, func(o web.Option) bool { return slices.Contains(chosen, o.Value) })...)
}

// ticks is a field whose options are checkboxes.
type ticks struct {
	web.Field
	Form web.Form
}

// Ticks gives a field the form that says which of its options are ticked.
func (v draftView) Ticks(field web.Field) ticks { return ticks{field, v.Form} }
