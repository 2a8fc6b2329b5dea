package tracking

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"seglift/table"
)

// Traits are what seglift reads of those that Segment keeps about a person.
type Traits struct {
	Email        loose `json:"email,omitempty"`
	Unsubscribed flag  `json:"unsubscribed,omitempty" doc:"If true, the customer must not be contacted."`
}

// flag is true for JSON's true, and for its usual spellings as text or a number.
type flag bool

func (f *flag) UnmarshalJSON(data []byte) error {
	written := string(data)
	_ = json.Unmarshal(data, &written) // takes the quotes off, if there are any
	*f = flag(strings.EqualFold(written, "true") || strings.EqualFold(written, "yes") || written == "1")
	return nil
}

// Profile is what an identify call says of a person. It has an id, an address or both.
type Profile struct {
	CustomerID, Email string
	Unsubscribed      bool
	At                time.Time
}

func (r *Received) addIdentify(m Message, now time.Time) error {
	email := cmp.Or(m.Traits.Email, m.Context.Traits.Email)
	profile := Profile{CustomerID: table.ID(string(m.UserID)), Email: table.ID(string(email)), Unsubscribed: bool(m.Traits.Unsubscribed)}
	switch {
	case profile.CustomerID == "" && profile.Email == "":
		r.Report.Skip("from anonymous visitors", 1)
		return nil
	case !profile.Unsubscribed && (profile.CustomerID == "" || profile.Email == ""):
		r.Report.Skip("that neither link an id to an address nor unsubscribe", 1)
		return nil
	}
	own := Event{CustomerID: Text(cmp.Or(profile.CustomerID, profile.Email)), Timestamp: m.writtenTime(now)}
	converted, fault := own.convert()
	fault = cmp.Or(fault, checkLength("email", profile.Email))
	if fault != nil {
		return fault
	}
	profile.At = time.UnixMicro(converted.Time.Micros).UTC().Add(m.clockCorrection(now))
	r.Profiles = append(r.Profiles, profile)
	return nil
}
