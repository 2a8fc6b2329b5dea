package design

// Headcount counts one segment's eligible customers.
type Headcount struct {
	Customers int `json:"customers"`
	// Households is the number of households drawn in this segment, or 0 without households.
	Households int `json:"households,omitzero"`
	// Crowding is the mean, over the customers, of how many of their household are in the segment.
	Crowding float64 `json:"crowding,omitzero"`
	// DrawnIn counts the customers by the segment in which their household is drawn. It is nil if that is always their own.
	DrawnIn map[int]int `json:"-"`
}

// Units returns the number of things that are randomized: households, or else customers.
func (h Headcount) Units() int {
	if h.Crowding > 0 {
		return h.Households
	}
	return h.Customers
}
