package outcome

// CopyRows replaces some rows by those of other outcomes of the same enrolment and plan.
// A column that only o has is left as it is.
func (o *Outcomes) CopyRows(from *Outcomes, rows []int) {
	copyRows(&o.Converted, from.Converted, rows)
	copyRows(&o.Revenue, from.Revenue, rows)
	copyRows(&o.Orders, from.Orders, rows)
	for i := range min(len(o.Guardrails), len(from.Guardrails)) {
		copyRows(&o.Guardrails[i], from.Guardrails[i], rows)
	}
	copyRows(&o.PreConverted, from.PreConverted, rows)
	copyRows(&o.PreSpend, from.PreSpend, rows)
	copyRows(&o.Sends, from.Sends, rows)
}

func copyRows[T comparable](to *[]T, from []T, rows []int) {
	if from == nil {
		return
	}
	var nothing T
	for _, row := range rows {
		if *to == nil && from[row] != nothing { // these rows may have had the only such events
			*to = make([]T, len(from))
		}
		if *to != nil {
			(*to)[row] = from[row]
		}
	}
}
