package main

import "github.com/KimMachineGun/automemlimit/memlimit"

// limitMemory tells Go how much memory the container or the machine has, unless GOMEMLIMIT has. Without a limit, garbage
// may grow as large as what is in use, and a table that fits would still have the process killed.
func limitMemory() {
	available := memlimit.ApplyFallback(memlimit.FromCgroup, memlimit.FromSystem)
	_, _ = memlimit.Set(memlimit.WithProvider(available), memlimit.WithRatio(0.85)) // where it is not known, there is no limit
}
