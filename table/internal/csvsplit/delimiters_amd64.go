package csvsplit

// matchBytes is matchBytesPortably in SSE2, which every amd64 processor has.
//
//go:noescape
func matchBytes(masks []chunkMasks, text []byte, separator byte)
