package notation

import (
	"math"
	"strconv"
)

var notAFlag = fault("is neither yes nor no; write yes or no, true or false, or 1 or 0")

// ParseFlag reads yes and no, true and false, or 1 and 0, as 1 and 0. A missing flag is NaN.
func ParseFlag(cell string) (float64, *Fault) {
	switch {
	case IsAnyOf(cell, "0", "no", "false", "n", "f", "0.0", "0,0", "0.00", "nein", "falsch", "non", "faux", "falso"):
		return 0, nil
	case IsAnyOf(cell, "1", "yes", "true", "y", "t", "1.0", "1,0", "1.00", "ja", "wahr", "oui", "vrai", "sí", "verdadero"):
		return 1, nil
	case IsMissing(cell):
		return math.NaN(), nil
	}
	if value, err := strconv.ParseFloat(cell, 64); err == nil && (value == 0 || value == 1) {
		return value, nil
	}
	return 0, notAFlag
}
