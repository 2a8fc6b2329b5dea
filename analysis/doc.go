// Package analysis turns what customers did into a readout: health checks, lifts with
// their intervals, and a verdict for each segment.
//
// Data flows one way. Package event reads logs, and package outcome reduces them to one
// row for each customer. [Summarize] reduces those to a small [Summary], which a file of counts
// or a simulation can also fill directly, and [NewReadout] executes the plan on it. Package datafile reads the files.
// Nothing here reads the clock: the time of reading is one of the [Conditions].
package analysis
