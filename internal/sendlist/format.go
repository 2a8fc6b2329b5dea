package sendlist

import (
	"seglift/base/human"
	"seglift/base/problem"
	"seglift/table"
)

// Format is the campaign tool that a list is for.
type Format string

// The formats.
const (
	Mailchimp  Format = "mailchimp"
	Klaviyo    Format = "klaviyo"
	CustomerIO Format = "customerio"
	Plain      Format = "plain"
)

// Formats lists them all.
var Formats = []Format{Mailchimp, Klaviyo, CustomerIO, Plain}

// shape is what a tool's import asks of a file.
type shape struct {
	title       string
	emailHeader string
	idHeader    string
	// byEmail tools know a contact by address alone, and want it in the first column.
	byEmail bool
	// oneIdentifier tools match a row by an id or by an address, in a single column.
	oneIdentifier bool
	// isTool is false for a file that is as likely to be opened in a spreadsheet.
	isTool    bool
	mostBytes int
}

// Klaviyo and Customer.io state these sizes. For Mailchimp we take the smaller of the two.
var shapes = map[Format]shape{
	Mailchimp:  {title: "Mailchimp", emailHeader: "Email Address", idHeader: "customer_id", byEmail: true, isTool: true, mostBytes: 50e6},
	Klaviyo:    {title: "Klaviyo", emailHeader: "Email", idHeader: "customer_id", byEmail: true, isTool: true, mostBytes: 50e6},
	CustomerIO: {title: "Customer.io", emailHeader: "email", idHeader: "id", oneIdentifier: true, isTool: true, mostBytes: 100e6},
	Plain:      {title: "Plain CSV", emailHeader: "email", idHeader: "customer_id", mostBytes: table.MaxBytes},
}

// Title returns the name that people know the tool by.
func (f Format) Title() string { return shapes[f].title }

func (f Format) shape() (shape, error) {
	names := make([]string, len(Formats))
	for i, format := range Formats {
		names[i] = string(format)
		if table.Key(string(f)) == names[i] {
			return shapes[format], nil
		}
	}
	return shape{}, problem.Fieldf("format", "%q is not a send list format; use %s", string(f), human.List(names, "or"))
}
