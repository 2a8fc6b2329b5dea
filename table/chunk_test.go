package table

import (
	"math"
	"testing"
)

func TestChunksKeepEveryValueExactly(t *testing.T) {
	numbers := []float64{0, math.Copysign(0, -1), math.NaN(), math.NaN(), 0.1, math.MaxFloat64, math.SmallestNonzeroFloat64}
	codes, levels := Distinct(StringsOf("a@x.com", "", "b@x.com", "c@x.com", "a@x.com", "d@x.com", "e@x.com"))
	columns := []*Column{NumberColumn("n", numbers), {Name: "email", Kind: Text, Codes: codes, Levels: levels}}
	back := must(DecodeColumns([][]byte{must(EncodeColumns(columns, 0, 3)), must(EncodeColumns(columns, 3, 7))}))
	for row, number := range numbers {
		if math.Float64bits(back[0].Numbers[row]) != math.Float64bits(number) || back[1].Text(row) != columns[1].Text(row) || back[1].Codes[row] != codes[row] {
			t.Errorf("row %d became %v and %q", row, back[0].Numbers[row], back[1].Text(row))
		}
	}
}
