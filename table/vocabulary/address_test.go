package vocabulary

import (
	"testing"

	"pgregory.net/rapid"
)

// A leading space takes an address off the fast path, and must change nothing else.
func TestAPlainAddressNeedsNoTidying(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[a0._+\-A']{0,4}@[a0._+\-A@]{0,4}`).Draw(t, "text")
		if fast, tidied := Address(text), Address(" "+text); fast != tidied {
			t.Fatalf("%q gives %q, and %q when tidied", text, fast, tidied)
		}
	})
}
