package policy

import "slices"

// Bands gives each customer the action with the highest forecast profit, and parts them by how high that is.
type Bands struct {
	Forecast Forecast `json:"forecast"`
	Bands    []Band   `json:"bands"` // by part; those of one action run from the highest down
	// Under a limit, an action must also earn this much for each offer made, and for each unit of money spent.
	OfferPrice float32 `json:"offer_price,omitempty"`
	SpendPrice float32 `json:"spend_price,omitempty"`
}

// Band holds the customers whose best action is Action and earns at least From. An action's last band has no From.
type Band struct {
	Action int      `json:"action"`
	From   *float32 `json:"from,omitempty"`
}

// Best returns the action that earns most from the i-th customer, of those that have a band. In a tie it is the first.
func (b *Bands) Best(p *Prospects, i int) int {
	best, most := -1, float32(0)
	for _, band := range b.Bands {
		net := p.Profit[band.Action][i] - b.SpendPrice*p.Spend[band.Action][i]
		if b.Forecast.Responses[band.Action].Offer {
			net -= b.OfferPrice
		}
		if best < 0 || net > most {
			best, most = band.Action, net
		}
	}
	return best
}

func (b *Bands) part(p *Prospects, i int) int32 {
	action := b.Best(p, i)
	return int32(slices.IndexFunc(b.Bands, func(band Band) bool {
		return band.Action == action && (band.From == nil || p.Profit[action][i] >= *band.From)
	}))
}

// Words says what the customers of a band have in common.
func (b *Bands) Words(part int32) string {
	band := b.Bands[part]
	halved := slices.ContainsFunc(b.Bands, func(other Band) bool { return other.Action == band.Action && other.From != nil })
	switch offer := b.Forecast.Responses[band.Action].Offer; {
	case !offer && b.OfferPrice+b.SpendPrice > 0:
		return "beyond the limit"
	case !offer:
		return "unlikely to repay an offer"
	case band.From != nil:
		return "most likely to repay it"
	case halved:
		return "next most likely to repay it"
	}
	return "likely to repay it"
}

func (b *Bands) fits(p *Policy) bool {
	for part, band := range b.Bands {
		closed := slices.Contains(b.Bands, Band{Action: band.Action})
		if part >= len(p.Parts) || band.Action != p.Parts[part].Action || !closed {
			return false
		}
	}
	return len(b.Bands) == len(p.Parts) && len(b.Forecast.Responses) == len(p.Actions) && b.Forecast.fits(len(p.Axes))
}
