package tracking

import (
	"fmt"
	"net/url"

	"seglift/handlers/access"
	"seglift/handlers/api"
	"seglift/internal/customers"
	"seglift/web"
)

// Delivery is how a campaign tool learns who gets what: in a test, its roll-out or a slot.
type Delivery struct {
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

func (p Pages) newDelivery(r Request, rollout bool) (Delivery, error) {
	d := Delivery{API: api.Prefix + "/experiments/" + r.Experiment.ID, Origin: access.Origin(r.Request)}
	d.IsFlow = r.Experiment.Plan.Trigger != nil
	if rollout {
		d.API += "/rollout"
	} else if waves := r.Experiment.Plan.Waves.Count; waves > 1 {
		due := max(r.Experiment.Plan.Schedule().WavesSent(p.App.Now()), 1)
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
func (p Pages) datasetOf(r Request) (*customers.DatasetDetail, error) {
	if r.Experiment.SegmentationID == "" {
		return nil, nil
	}
	segmentation, err := p.App.Segments.Get(r.Request.Context(), r.Experiment.SegmentationID)
	if err != nil {
		return nil, err
	}
	return p.App.Customers.Dataset(r.Request.Context(), segmentation.DatasetID)
}

func (d Delivery) Snippets() []web.Snippet {
	if d.IsFlow {
		return d.entrySnippets()
	}
	lookup := d.Origin + d.API + "/assignment"
	return []web.Snippet{
		{Label: "One customer", Text: fmt.Sprintf("curl -H \"Authorization: Bearer $SEGLIFT_KEY\" \\\n  '%s?customer_id=123'", lookup)},
		{Label: "Everyone", Text: fmt.Sprintf("curl -H \"Authorization: Bearer $SEGLIFT_KEY\" \\\n  '%s/assignments.csv'", d.Origin+d.API)},
		{Label: "Braze Connected Content", Text: fmt.Sprintf(
			`{%% connected_content %s?customer_id={{${user_id} | url_param_escape}} :basic_auth seglift :no_cache :retry :save test %%}
{%% unless test.send == true %%}{%% abort_message('seglift: do not send') %%}{%% endunless %%}`, lookup)},
	}
}
