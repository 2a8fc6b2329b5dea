package tracking

import (
	"fmt"

	"seglift/web"
)

// entrySnippets show how a flow lets a customer enter, and learns what to send them.
func (d Delivery) entrySnippets() []web.Snippet {
	entries := d.Origin + d.API + "/entries"
	return []web.Snippet{
		{Label: "Let one customer enter", Text: fmt.Sprintf(`curl -H "Authorization: Bearer $SEGLIFT_KEY" -H 'Content-Type: application/json' \
  '%s' -d '{"customer_id": "123"}'`, entries)},
		{Label: "Braze Connected Content", Text: `{% capture entry %}{"customer_id": "{{${user_id} | json_escape}}"}{% endcapture %}
{% connected_content ` + entries + ` :method post :body {{entry}} :content_type application/json :basic_auth seglift :retry :save test %}
{% unless test.send == true %}{% abort_message('seglift: do not send') %}{% endunless %}`},
		{Label: "Iterable: a journey webhook, and then the template’s data feed", Text: "POST " + entries + `
{"customer_id": "{{email}}"}

GET ` + d.Origin + d.API + "/assignment?customer_id={{#urlEncode}}{{email}}{{/urlEncode}}"},
	}
}
