package parquettext

import (
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
)

func TestParquetValuesOfOtherWriters(t *testing.T) {
	for want, c := range map[string]struct {
		node  parquet.Node
		value parquet.Value
	}{
		"1970-01-02T00:00:01Z": {parquet.Leaf(parquet.Int96Type), parquet.Int96Value(deprecated.Int96{1e9, 0, 2440589})},
		"-2.56":                {parquet.Decimal(2, 4, parquet.FixedLenByteArrayType(2)), parquet.FixedLenByteArrayValue([]byte{0xff, 0})},
		"1970-01-01T00:00:01":  {parquet.TimestampAdjusted(parquet.Microsecond, false), parquet.Int64Value(1e6)},
		"-0.005":               {parquet.Decimal(3, 4, parquet.Int32Type), parquet.Int32Value(-5)},
		"ff00":                 {parquet.Leaf(parquet.ByteArrayType), parquet.ByteArrayValue([]byte{0xff, 0})},
	} {
		if got := string(FormatterOf(c.node.Type())(nil, &c.value)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestHalfPrecision(t *testing.T) {
	if got := string(AppendHalf(nil, new(parquet.FixedLenByteArrayValue([]byte{0, 0xbe})))); got != "-1.5" {
		t.Errorf("got %s", got)
	}
}
