package apptest

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// MailingCSV returns a made-up test of two e-mails against none, as another tool might export it: with no ids, the groups under
// "segment", and outcomes beside what was known before. The men's e-mail lifts those who bought men's wear, and the other nobody.
func MailingCSV(n int) string {
	random := rand.New(rand.NewPCG(3, 4))
	var text strings.Builder
	text.WriteString("recency,history,mens,channel,segment,visit,conversion,spend\n")
	for i := range n {
		group, mens, chance := []string{"Womens E-Mail", "No E-Mail", "Mens E-Mail"}[i%3], random.IntN(2), 0.05
		if group == "Mens E-Mail" && mens == 1 {
			chance = 0.3
		}
		visit, conversion := 0, 0
		if luck := random.Float64(); luck < chance {
			visit, conversion = 1, 1
		} else if luck < 2*chance {
			visit = 1
		}
		fmt.Fprintf(&text, "%d,%.2f,%d,%s,%s,%d,%d,%.2f\n", 1+random.IntN(12), 30+400*random.Float64(), mens,
			[]string{"Web", "Phone"}[random.IntN(2)], group, visit, conversion, float64(conversion)*(40+100*random.Float64()))
	}
	return text.String()
}
