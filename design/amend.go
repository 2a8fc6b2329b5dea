package design

import (
	"strings"
	"time"

	"seglift/base/human"
)

// Amendment is a change of a registered plan's send time, the one thing that may change.
type Amendment struct {
	At     time.Time `json:"at"`
	From   time.Time `json:"from"`
	To     time.Time `json:"to"`
	Reason string    `json:"reason"`
	// By names who made the change. It is the caller's to fill in.
	By string `json:"by,omitzero"`
	// Retrospective says that the new time could have been chosen with outcomes in view.
	Retrospective bool `json:"retrospective"`
}

// Amend judges moving the send time of p, the plan as amended so far; later waves move with it.
// firstSent is the earliest time in the send log, or zero if nothing has been sent.
//
// A move to the future while nothing has been sent is harmless, and so is one to the time
// that the log shows, to the minute. Any other is allowed, but makes the test retrospective.
// So does a move to the future once a result could be read, since that runs the test again.
func (p *Plan) Amend(to time.Time, reason string, now, firstSent time.Time) (Amendment, error) {
	var f faults
	reason = strings.TrimSpace(reason)
	f.require(reason != "", "reason", "say why the send time changes; the readout will show it")
	f.prose("reason", reason)
	f.sendTime(to)
	if p.Trigger != nil {
		p.Trigger.checkUntil(&f, "send_at", to)
	}
	f.require(!to.Equal(p.SendAt), "send_at", "the send time is already %s; give the new one", human.Time(p.Period().Start))
	if err := f.err(); err != nil {
		return Amendment{}, err
	}
	postponed := firstSent.IsZero() && to.After(now)
	asLogged := Period{to, to.Add(time.Minute)}.Contains(firstSent)
	amendment := Amendment{At: now.UTC(), From: p.SendAt.UTC(), To: to.UTC(), Reason: reason}
	amendment.Retrospective = !postponed && !asLogged || p.runsAgain(amendment)
	return amendment, nil
}

// runsAgain reports whether an amendment came after the first window had ended, and moved the send to the future.
func (p *Plan) runsAgain(a Amendment) bool {
	return !a.At.Before(p.Window.After(a.From.In(p.Location()))) && a.To.After(a.At)
}

// Amended returns a copy of the registered plan with the latest send time. The fingerprint
// remains that of the registered plan.
func (p *Plan) Amended(amendments []Amendment) *Plan {
	amended := p.Clone()
	if len(amendments) > 0 {
		amended.SendAt = amendments[len(amendments)-1].To
	}
	return amended
}

// Retrospective says why the test of this registered plan carries that label, or returns "" if it does not.
func (p *Plan) Retrospective(registeredAt time.Time, imported bool, amendments []Amendment) string {
	if imported {
		return "it was randomized elsewhere"
	}
	if registeredAt.After(p.SendAt) || registeredAt.After(p.Amended(amendments).SendAt) {
		return "it was registered after its send"
	}
	for _, amendment := range amendments {
		if amendment.Retrospective && p.runsAgain(amendment) {
			return "its send was moved to a new window after its result could be read"
		}
		if amendment.Retrospective {
			return "its send time was changed after the fact, to a time that the send log does not show"
		}
	}
	return ""
}
