package pages

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	"seglift/handlers/access"
	"seglift/handlers/api"
	"seglift/internal/customers"
	"seglift/web"
)

// delivery is how a campaign tool learns who gets what: in a test, its roll-out or a slot.
type delivery struct {
	API    string // the path under which its downloads and lookups lie
	Origin string
	// Addresses offers the column of addresses, if there is one beside the ids.
	Addresses []web.Option
	Waves     []web.Option
	// Sends are the coming times at which a slot's lists will differ.
	Sends []web.Option
	Form  web.Form
	// IsFlow says that the lists hold only those who have entered.
	IsFlow bool
}

func (p *Pages) newDelivery(r testRequest, rollout bool) (delivery, error) {
	d := delivery{API: api.Prefix + "/experiments/" + r.experiment.ID, Origin: access.Origin(r.Request)}
	d.IsFlow = r.experiment.Plan.Trigger != nil
	if rollout {
		d.API += "/rollout"
	} else if waves := r.experiment.Plan.Waves.Count; waves > 1 {
		due := max(r.experiment.Plan.Schedule().WavesSent(p.app.Now()), 1)
		d.Form.Values = url.Values{"wave": {fmt.Sprint(due)}}
		for wave := 1; wave <= waves; wave++ {
			d.Waves = append(d.Waves, web.Option{Value: fmt.Sprint(wave), Label: fmt.Sprint("Wave ", wave)})
		}
	}
	dataset, err := p.datasetOf(r)
	if dataset != nil && dataset.AddressColumn != "" && dataset.IDColumn != "" {
		d.Addresses = []web.Option{{Value: dataset.AddressColumn, Label: "E-mail address"}}
	}
	return d, err
}

// datasetOf returns nil for an imported test that brought its own customers.
func (p *Pages) datasetOf(r testRequest) (*customers.DatasetDetail, error) {
	if r.experiment.SegmentationID == "" {
		return nil, nil
	}
	segmentation, err := p.app.Segments.Get(r.Request.Context(), r.experiment.SegmentationID)
	if err != nil {
		return nil, err
	}
	return p.app.Customers.Dataset(r.Request.Context(), segmentation.DatasetID)
}

func (d delivery) Snippets() []web.Snippet {
	if d.IsFlow {
		return d.entrySnippets()
	}
	lookup := d.Origin + d.API + "/assignment"
	return []web.Snippet{
		{Label: "One customer", Text: fmt.Sprintf("curl -H \"Authorization: Bearer $SEGLIFT_KEY\" \\\n  '%s?customer_id=123'", lookup)},
		{Label: "Everyone", Text: fmt.Sprintf("curl -H \"Authorization: Bearer $SEGLIFT_KEY\" \\\n  '%s/assignments.csv'", d.Origin+d.API)},
		{Label: "Braze Connected Content", Text: fmt.Sprintf(`{%% connected_content %s?customer_id={{${user_id} | url_param_escape}} :basic_auth seglift :no_cache :retry :save test %%}
{%% unless test.send == true %%}{%% abort_message('seglift: do not send') %%}{%% endunless %%}`, lookup)},
	}
}

func eventSnippet(origin, event string) web.Snippet {
	return web.Snippet{Label: "Send events", Text: fmt.Sprintf(`curl -H "Authorization: Bearer $SEGLIFT_KEY" -H 'Content-Type: application/json' \
  '%s/events' \
  -d '{"events": [{"event_id": "order-1001", "customer_id": "123", "event": %s,
       "timestamp": "2026-03-02T10:15:00Z", "value": 59.90}]}'`, origin+api.Prefix, shellSafeJSON(event))}
}

// shellSafeJSON writes a JSON string with no single quote in it, so that it stays text between a shell's.
func shellSafeJSON(text string) string {
	quoted, _ := json.Marshal(text) // a string always can be
	return strings.ReplaceAll(string(quoted), "'", `\u0027`)
}
