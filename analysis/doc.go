// Package analysis turns what customers did into a readout: health checks, lifts with
// their intervals, and a verdict for each segment.
//
// Data flows one way. Package event reads logs, and package outcome reduces them to one
// row for each customer. Package estimate sums those up and compares the arms, and [NewReadout]
// checks the data and decides as the protocol says. Package datafile reads the files.
// Nothing here reads the clock: the time of reading is one of the [Conditions].
package analysis
