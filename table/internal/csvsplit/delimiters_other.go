//go:build !amd64

package csvsplit

func matchBytes(masks []chunkMasks, text []byte, separator byte) {
	matchBytesPortably(masks, text, separator)
}
