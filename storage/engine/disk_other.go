//go:build !(linux || darwin || freebsd)

package engine

func freeBytes(string) (free int64, known bool) { return 0, false }
