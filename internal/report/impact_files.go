package report

import (
	"io"
	"slices"
	"time"

	"seglift/analysis"
	"seglift/analysis/programme"
	"seglift/base/human"
	"seglift/design"
	"seglift/web"
)

// ImpactExcel writes a workbook for finance, whose figures are numbers.
func ImpactExcel(w io.Writer, impact *programme.Impact, findings []programme.Finding) error {
	i, book := Impact{impact}, newWorkbook()
	book.add("Impact", i.figuresSheet())
	book.add("Basis", i.basisSheet())
	book.add("Costs", i.costsSheet())
	book.add("Tests and roll-outs", findingsSheet(findings))
	return book.write(w)
}

func (i Impact) figuresSheet() sheet {
	s := sheet{header: []string{"Figure", "Currency", "Total", "Low", "High", "Per customer", "Low", "High"}}
	for _, f := range i.figures() {
		s.rows = append(s.rows,
			slices.Concat([]cell{text(f.title), text(f.currency)}, amounts(f.total, amount), amounts(f.perCustomer, plain)))
	}
	s.rows = append(s.rows, nil, []cell{text(i.Subtitle())})
	for _, note := range i.notes() {
		s.rows = append(s.rows, []cell{text(note.Name + ": " + note.Value)})
	}
	return s
}

// notes are what must be read beside the figures.
func (i Impact) notes() (notes []Figure) {
	for _, withheld := range i.Withheld {
		notes = append(notes, Figure{Name: "Withheld", Value: web.Sentence(withheld.Message)})
	}
	for _, warning := range i.Warnings {
		notes = append(notes, Figure{Name: "Warning", Value: web.Sentence(warning.Message)})
	}
	return notes
}

func (i Impact) basisSheet() sheet {
	s := sheet{header: []string{"Term", "Basis"}}
	for _, term := range append(i.Basis(), Figure{Name: "Tests and roll-outs", Value: FindingsCaution}) {
		s.rows = append(s.rows, []cell{text(term.Name), text(term.Value)})
	}
	return s
}

func (i Impact) costsSheet() sheet {
	s := sheet{header: []string{"Slot", "Kind", "Name", "Currency", "Sending", "Offers", "Fixed", "Total"}}
	for _, e := range i.Costs {
		cells := []cell{text(e.Slot), text(kindTitles[e.Kind]), text(e.Name), text(i.Currency)}
		for _, value := range []float64{e.Sending, e.Offers, e.Fixed, e.Total()} {
			cells = append(cells, cell{number: &value, unit: amount})
		}
		s.rows = append(s.rows, cells)
	}
	return s
}

func findingsSheet(findings []programme.Finding) sheet {
	s := sheet{header: []string{"Slot", "Kind", "Name", "From", "To", "Verdict", "Currency", "Own profit per customer", "Low", "High"}}
	for _, f := range findings {
		cells := []cell{
			text(f.Slot), text(kindTitles[f.Kind]), text(f.Name), text(human.Time(f.From)), text(human.Time(f.To)),
			text(Finding{f}.Badge().Text), text(f.Currency),
		}
		s.rows = append(s.rows, append(cells, amounts(f.Profit, plain)...))
	}
	return s
}

// ImpactCSV writes a row for each of the programme's figures, each note, each cost and each finding.
// Findings have no total, so that no column adds them up.
func ImpactCSV(w io.Writer, impact *programme.Impact, findings []programme.Finding) error {
	i := Impact{impact}
	s := sheet{header: []string{
		"scope", "slot", "name", "figure", "from", "to", "currency",
		"total", "total_low", "total_high", "per_customer", "per_customer_low", "per_customer_high", "note",
	}}
	whole := design.Period{Start: i.From, End: i.To}
	add := func(scope, slot, name string, period design.Period, f impactFigure, note string) {
		cells := []cell{
			text(scope), text(slot), text(name), text(f.code),
			text(period.Start.Format(time.RFC3339)), text(period.End.Format(time.RFC3339)), text(f.currency),
		}
		s.rows = append(s.rows, slices.Concat(cells, amounts(f.total, amount), amounts(f.perCustomer, amount), []cell{text(note)}))
	}
	for _, f := range i.figures() {
		add("programme", "", "", whole, f, human.If(f.total == nil, "Withheld.", ""))
	}
	for _, note := range append(i.notes(), i.Basis()...) {
		add("note", "", note.Name, whole, impactFigure{}, note.Value)
	}
	for _, e := range i.Costs {
		total := &analysis.Interval{Estimate: e.Total(), Low: e.Total(), High: e.Total()}
		add(string(e.Kind), e.Slot, e.Name, whole, impactFigure{code: "cost", total: total, currency: i.Currency}, "")
	}
	for _, f := range findings {
		own := impactFigure{code: "own_profit", perCustomer: f.Profit, currency: f.Currency}
		add(string(f.Kind), f.Slot, f.Name, design.Period{Start: f.From, End: f.To}, own, Finding{f}.Badge().Text+". "+FindingsCaution)
	}
	return s.writeCSV(w)
}
