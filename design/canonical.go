package design

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"time"
)

// MarshalJSON writes the plan with its defaults spelled out and its send time in UTC,
// so that every way of typing one plan gives the same bytes.
func (p Plan) MarshalJSON() ([]byte, error) {
	type fields Plan // without this method
	normal := p.Clone()
	normal.SendAt = p.SendAt.UTC().Truncate(time.Microsecond) // as finely as it is read back
	if p.Trigger != nil {
		normal.Trigger.Until = p.Trigger.Until.UTC().Truncate(time.Microsecond)
	}
	if p.Rule == Proven {
		normal.Rule = ""
	}
	if p.Sends == 1 {
		normal.Sends = 0
	}
	if p.Slot == DefaultSlot {
		normal.Slot = ""
	}
	return json.Marshal((*fields)(normal))
}

// UnmarshalJSON is [Decode].
func (p *Plan) UnmarshalJSON(data []byte) error {
	decoded, err := Decode(data)
	if err != nil {
		return err
	}
	*p = *decoded
	return nil
}

// Canonical returns the JSON to store for a valid plan. [Parse] reads it back.
func (p *Plan) Canonical() []byte {
	canonical, err := p.MarshalJSON()
	if err != nil {
		panic("design: Canonical needs a valid plan: " + err.Error())
	}
	return canonical
}

// Fingerprint returns the SHA-256, in hexadecimal, of the canonical plan, a line feed and
// the digest of the frozen segments.
func (p *Plan) Fingerprint(segmentsDigest string) string {
	sum := sha256.Sum256(append(p.Canonical(), "\n"+segmentsDigest...))
	return hex.EncodeToString(sum[:])
}
