package receiving

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gin-gonic/gin"

	"seglift/analysis/event"
	"seglift/design"
	"seglift/handlers/pages/input"
	"seglift/handlers/pages/site"
	"seglift/internal/events"
	"seglift/internal/experiments"
	"seglift/web"
)

// mappingForm has a row for each name that has arrived or is mapped, and a spare row in each list.
type mappingForm struct {
	Form                     web.Form
	Events, Campaigns, Rates []mappingRow
	Meanings, Targets        []web.Option
}

type mappingRow struct {
	Field    string // the prefix of its inputs' names
	Name, To string
	Count    int
	Unmapped string // what the name means without a mapping
}

func (p Pages) storedMapping(ctx context.Context, summary *events.Summary) (*mappingForm, error) {
	mapping, err := p.App.Events.Mapping(ctx)
	if err != nil {
		return nil, err
	}
	return p.newMappingForm(ctx, summary, mapping)
}

func (p Pages) newMappingForm(ctx context.Context, summary *events.Summary, mapping event.Mapping) (*mappingForm, error) {
	all, err := p.App.Experiments.List(ctx)
	if err != nil {
		return nil, err
	}
	f := &mappingForm{}
	unseen := maps.Clone(mapping.Events)
	for _, seen := range summary.Names {
		row := mappingRow{Name: seen.Name, To: mapping.Events[seen.Name], Count: seen.Events}
		if row.To == "" {
			row.Unmapped = seen.Means
		}
		f.Events = append(f.Events, row)
		delete(unseen, seen.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(unseen)) {
		f.Events = append(f.Events, mappingRow{Name: name, To: unseen[name]})
	}
	for _, id := range slices.Sorted(maps.Keys(mapping.Campaigns)) {
		f.Campaigns = append(f.Campaigns, mappingRow{Name: id, To: campaignValue(mapping.Campaigns[id])})
	}
	for _, pair := range slices.Sorted(maps.Keys(mapping.Rates)) {
		f.Rates = append(f.Rates, mappingRow{Name: pair, To: strconv.FormatFloat(mapping.Rates[pair], 'f', -1, 64)})
	}
	f.Events, f.Campaigns, f.Rates = append(f.Events, mappingRow{}), append(f.Campaigns, mappingRow{}), append(f.Rates, mappingRow{})
	f.Meanings, f.Targets = meaningOptions(all, mapping), campaignOptions(all, mapping)
	f.Form = slices.Concat(rowBindings("events", f.Events), rowBindings("campaigns", f.Campaigns), rowBindings("rates", f.Rates)).Form()
	return f, nil
}

func rowBindings(list string, rows []mappingRow) (all input.Bindings) {
	for i := range rows {
		row := &rows[i]
		row.Field = fmt.Sprintf("%s[%d].", list, i)
		all = append(all, input.Bind(row.Field+"name", &row.Name, input.String), input.Bind(row.Field+"to", &row.To, input.String))
	}
	return all
}

func meaningOptions(all []*experiments.Experiment, mapping event.Mapping) []web.Option {
	meanings := append([]string{"purchase", "unsubscribe", "complaint", design.SentEvent, event.Refund, event.Cancellation, event.Ignore},
		slices.Collect(maps.Values(mapping.Events))...)
	for _, experiment := range all {
		meanings = append(meanings, experiment.Plan.Event)
		for _, guardrail := range experiment.Plan.Guardrails {
			meanings = append(meanings, guardrail.Event)
		}
	}
	slices.Sort(meanings)
	return site.Options(slices.DeleteFunc(slices.Compact(meanings), func(name string) bool { return name == "" }), site.Named)
}

func campaignValue(campaign event.Campaign) string {
	return campaign.Experiment + "|" + campaign.Campaign
}

func campaignOptions(tests []*experiments.Experiment, mapping event.Mapping) (all []web.Option) {
	add := func(campaign event.Campaign, test string) {
		if value := campaignValue(campaign); !slices.ContainsFunc(all, func(o web.Option) bool { return o.Value == value }) {
			all = append(all, web.Option{Value: value, Label: cmp.Or(test, "Any test") + ": " + campaign.Campaign})
		}
	}
	for _, experiment := range tests {
		for _, campaign := range experiment.Campaigns() {
			if experiment.State != experiments.Drafted {
				add(event.Campaign{Campaign: campaign, Experiment: experiment.ID}, experiment.Name)
			}
			if rollout := experiments.RolloutID(experiment.ID); experiment.Rollout != nil {
				add(event.Campaign{Campaign: campaign, Experiment: rollout}, experiment.Name+", rolled out")
			}
		}
	}
	for _, campaign := range mapping.Campaigns {
		add(campaign, campaign.Experiment)
	}
	return all
}

func readMapping(form web.Form) event.Mapping {
	mapping := event.Mapping{Events: readPairs(form, "events"), Campaigns: map[string]event.Campaign{}, Rates: event.Rates{}}
	for pair, rate := range readPairs(form, "rates") {
		mapping.Rates[pair], _ = strconv.ParseFloat(rate, 64) // anything else is 0, which saving refuses
	}
	for id, value := range readPairs(form, "campaigns") {
		experiment, campaign, _ := strings.Cut(value, "|")
		mapping.Campaigns[id] = event.Campaign{Campaign: campaign, Experiment: experiment}
	}
	return mapping
}

// readPairs returns the rows of a list that have both a name and a meaning.
func readPairs(form web.Form, list string) map[string]string {
	pairs := map[string]string{}
	for i := 0; form.Values.Has(fmt.Sprintf("%s[%d].to", list, i)); i++ {
		if name, to := form.Get(fmt.Sprintf("%s[%d].name", list, i)), form.Get(fmt.Sprintf("%s[%d].to", list, i)); name != "" && to != "" {
			pairs[name] = to
		}
	}
	return pairs
}

func (p Pages) SaveMapping(c *gin.Context) error {
	ctx := c.Request.Context()
	form := site.Posted(c)
	mapping := readMapping(form)
	refusal := p.App.SaveEventMapping(ctx, mapping)
	if refusal == nil {
		return site.Redirect(c, "/events", "The meanings are saved. They apply to past events too.")
	}
	summary, err := p.App.Events.Summary(ctx)
	if err != nil {
		return err
	}
	typed, err := p.newMappingForm(ctx, summary, mapping)
	if err != nil {
		return err
	}
	return p.renderEvents(c, site.Refuse(c, &typed.Form, refusal), eventsView{Mapping: typed})
}
