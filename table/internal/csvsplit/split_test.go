package csvsplit

import (
	"testing"

	"pgregory.net/rapid"
)

func TestABlockIsCutAlikeFromItsStartAndFromNearItsEnd(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := []byte(rapid.StringMatching(`[a,"\n ]{2,40}`).Draw(t, "text"))
		from := outsideQuotes(text, rapid.IntRange(1, len(text)).Draw(t, "from"), ',')
		if got, want := lastRecordEnd(text, from, ','), lastRecordEnd(text, 0, ','); got != want && (got != 0 || want > from) {
			t.Fatalf("from %d the cut is at %d, and from the start at %d", from, got, want)
		}
	})
}

func TestMatchBytesAgreesWithThePortablePath(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.SliceOfN(rapid.SampledFrom([]byte(";\n:\x00\x8a\xbb")), 192, 192).Draw(t, "text")
		var got, want [3]chunkMasks
		matchBytes(got[:], text, ';')
		if matchBytesPortably(want[:], text, ';'); got != want {
			t.Fatalf("got %x, want %x", got, want)
		}
	})
}
