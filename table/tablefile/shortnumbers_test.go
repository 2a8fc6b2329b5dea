package tablefile

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"seglift/table/notation"
)

func TestShortNumbersAgreeWithTheGeneralPath(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cell := rapid.StringMatching(`-?[0-9]{0,5}[.,/:]?[0-9]{0,5}`).Draw(t, "cell")
		b := &Block{rows: []uint32{0}}
		b.text.Data = make([]byte, 0, len(cell)+blockSlack)
		b.text.Append([]string{cell})
		for mark, example := range map[byte]string{'.': "0.5", ',': "0,5"} {
			want, fault := notation.ReadNumber(cell, notation.StyleOf(slices.Values([]string{example})))
			values := []float64{0}
			if b.shortNumbers(&Field{}, 0, values, mark) == 1 && (fault != nil || values[0] != want || notation.IsCode(cell)) {
				t.Fatalf("%q: as a word it is %v, and by the general path %v", cell, values[0], want)
			}
		}
	})
}
