// Package parquettext writes Parquet values as a CSV file would hold them, so that one set of rules reads both.
package parquettext

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/big"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// A Formatter appends a Parquet value as a CSV file would hold it.
type Formatter func(text []byte, value *parquet.Value) []byte

// FormatterOf returns the formatter of a column. It is not safe for concurrent use.
func FormatterOf(t parquet.Type) Formatter {
	if logical := t.LogicalType(); logical != nil {
		switch logical := logical.Value.(type) {
		case *format.TimestampType:
			return timestampFormatter(logical)
		case *format.DateType:
			return func(text []byte, v *parquet.Value) []byte {
				return time.Unix(86400*int64(v.Int32()), 0).UTC().AppendFormat(text, time.DateOnly)
			}
		case *format.TimeType:
			return func(text []byte, v *parquet.Value) []byte {
				return time.Unix(0, signed(v)*int64(logical.Unit.Value.Duration())).UTC().AppendFormat(text, "15:04:05.999999")
			}
		case *format.DecimalType:
			return decimalFormatter(min(max(int(logical.Scale), 0), 76))
		case *format.UUIDType:
			return func(text []byte, v *parquet.Value) []byte { return append(text, uuid.UUID(v.ByteArray()).String()...) }
		case *format.IntType:
			if !logical.IsSigned && t.Kind() == parquet.Int64 {
				return func(text []byte, v *parquet.Value) []byte { return strconv.AppendUint(text, v.Uint64(), 10) }
			} else if !logical.IsSigned {
				return func(text []byte, v *parquet.Value) []byte { return strconv.AppendUint(text, uint64(v.Uint32()), 10) }
			}
		}
	}
	switch t.Kind() {
	case parquet.Boolean:
		return func(text []byte, v *parquet.Value) []byte { return strconv.AppendBool(text, v.Boolean()) }
	case parquet.Int32:
		return func(text []byte, v *parquet.Value) []byte { return strconv.AppendInt(text, int64(v.Int32()), 10) }
	case parquet.Int64:
		return func(text []byte, v *parquet.Value) []byte { return strconv.AppendInt(text, v.Int64(), 10) }
	case parquet.Int96:
		return appendSparkTimestamp
	case parquet.Float:
		return func(text []byte, v *parquet.Value) []byte {
			return strconv.AppendFloat(text, float64(v.Float()), 'f', -1, 32)
		}
	default:
		return appendBytes
	}
}

// signed returns a whole number of either width. From a dictionary, one of 32 bits comes without its sign in the upper 32.
func signed(v *parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

// AppendHalf writes a float of sixteen bits: a sign, five of exponent and ten of fraction.
func AppendHalf(text []byte, v *parquet.Value) []byte {
	half := binary.LittleEndian.Uint16(v.ByteArray())
	exponent, fraction := int(half>>10&31), float64(half&1023)
	if exponent == 31 {
		return text // not a number
	}
	if exponent > 0 {
		fraction += 1024
	}
	return strconv.AppendFloat(text, math.Copysign(math.Ldexp(fraction, max(exponent, 1)-25), float64(int16(half))), 'f', -1, 32)
}

// appendBytes writes what is not text, such as a hashed id, in hexadecimal.
func appendBytes(text []byte, v *parquet.Value) []byte {
	if raw := v.ByteArray(); utf8.Valid(raw) {
		return append(text, raw...)
	}
	return hex.AppendEncode(text, v.ByteArray())
}

func timestampFormatter(t *format.TimestampType) Formatter {
	perSecond := int64(time.Second / t.Unit.Value.Duration())
	return func(text []byte, v *parquet.Value) []byte {
		text = time.Unix(v.Int64()/perSecond, v.Int64()%perSecond*(1e9/perSecond)).UTC().AppendFormat(text, time.RFC3339Nano)
		if !t.IsAdjustedToUTC {
			return text[:len(text)-len("Z")]
		}
		return text
	}
}

// appendSparkTimestamp reads the older form: nanoseconds into the day, then the Julian day.
func appendSparkTimestamp(text []byte, v *parquet.Value) []byte {
	const julianEpoch = 2440588
	words := v.Int96()
	return time.Unix(86400*(int64(words[2])-julianEpoch), int64(words[1])<<32|int64(words[0])).UTC().AppendFormat(text, time.RFC3339Nano)
}

// IsDecimal reports whether a column holds exact decimal fractions.
func IsDecimal(t parquet.Type) bool {
	if t.LogicalType() == nil {
		return false
	}
	_, decimal := t.LogicalType().Value.(*format.DecimalType)
	return decimal
}

// decimalFormatter writes a whole number with a point before its last digits, of which there are scale.
func decimalFormatter(scale int) Formatter {
	var unscaled big.Int
	return func(text []byte, v *parquet.Value) []byte {
		if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
			unscaled.SetInt64(signed(v))
		} else if raw := v.ByteArray(); unscaled.SetBytes(raw).BitLen() == 8*len(raw) && len(raw) > 0 { // two's complement
			unscaled.Sub(&unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))))
		}
		if unscaled.Sign() < 0 {
			text = append(text, '-')
		}
		start := len(text)
		if unscaled.Abs(&unscaled).IsUint64() {
			text = strconv.AppendUint(text, unscaled.Uint64(), 10)
		} else {
			text = unscaled.Append(text, 10)
		}
		if scale == 0 {
			return text
		}
		for len(text)-start <= scale {
			text = slices.Insert(text, start, '0')
		}
		return slices.Insert(text, len(text)-scale, '.')
	}
}
