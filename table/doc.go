// Package table holds customers as typed columns, and writes them as CSV or as chunks for a database.
//
// Customer ids follow one rule, [ID]. They are kept in [Strings] and joined through an [Index].
//
// Imports run one way: notation (what one cell holds), then table, then vocabulary (what vendors call
// their columns), then tablefile (the file readers). Code that only computes needs no reader.
package table

// The limits of what is read. Files past them are refused before they are held in memory.
const (
	MaxBytes     = 4_000_000_000 // after decompression
	MaxCustomers = 20_000_000
	MaxColumns   = 500
)
