package orders

// Columns names the columns of a log of orders or events. Any that is left empty is recognised by its header.
type Columns struct {
	ID       string `json:"id,omitempty"`
	Email    string `json:"email,omitempty"`
	Time     string `json:"time,omitempty"`
	Event    string `json:"event,omitempty"`
	Order    string `json:"order,omitempty"`
	Value    string `json:"value,omitempty"`
	Quantity string `json:"quantity,omitempty"`
	Price    string `json:"price,omitempty"`
	Currency string `json:"currency,omitempty"`
}
