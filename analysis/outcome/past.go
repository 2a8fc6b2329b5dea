package outcome

import (
	"slices"
	"time"
)

// Past is what an enrolment's customers did in the pre-period up to some time, by an order log that is not among the events.
// Events add only what came later, so that an order which is in both counts once.
type Past struct {
	Converted []bool
	Spend     []float64
	// Until is the last instant that the log covers.
	Until time.Time
}

func (p *Past) holds(micros int64) bool { return p != nil && micros <= p.Until.UnixMicro() }

func (p *Past) addTo(o *Outcomes) {
	if p == nil {
		return
	}
	if o.PreConverted == nil {
		o.PreConverted = make([]bool, len(o.Converted))
	}
	if o.PreSpend == nil {
		o.PreSpend = make([]float64, len(o.Converted))
	}
	for row, converted := range p.Converted {
		o.PreConverted[row] = o.PreConverted[row] || converted
		o.PreSpend[row] += p.Spend[row]
	}
}

// Extended returns the past of so many rows, of which those added had none. Of nil it returns nil.
func (p *Past) Extended(rows int) *Past {
	if p == nil {
		return nil
	}
	more := rows - len(p.Converted)
	return &Past{slices.Concat(p.Converted, make([]bool, more)), slices.Concat(p.Spend, make([]float64, more)), p.Until}
}
