//go:build linux

package year

import (
	"fmt"
	"net/url"
	"time"
)

// review looks back on the programme, erases a customer, and restarts the server.
func (m *month) review() {
	lastTest := m.rolledOut[len(m.rolledOut)-1]
	period := url.Values{"from": {m.start.Add(day).Format(time.DateOnly)}, "to": {m.start.Add(15 * day).Format(time.DateOnly)}}
	m.look("measure-again",
		func() { m.download(lastTest + "/rollout/readout?" + period.Encode()) },
		func() { m.open(lastTest+"/rollout").submit(lastTest+"/remeasure", period, "") })
	m.look("impact",
		func() { m.download("/impact?sends=newsletter:52,push:52,letter:12,welcome:1000") },
		func() { m.open("/impact") })
	file, plan := m.shop.results(), url.Values{"source": {"file"}, "submitted": {"on"}, "plan": {fmt.Sprintf(`{"name": "import-%d", "slot": "import-%[1]d",
		"send_at": %q, "window": "14d", "margin": 40, "extra_cost": 0.3, "arms": {"tailored": 1, "generic": 1}, "segments": [{"name": "all"}]}`,
		m.month, m.send.Format(time.RFC3339))}}
	m.look("import",
		func() { m.upload("/experiments/import", url.Values{"plan": plan["plan"]}, file) },
		func() {
			const form = "/experiments/import"
			if read := m.open(form).submit(form, nil, file).submit(form, plan, file); read.path == form {
				m.b.Fatal("nothing was imported")
			}
		})
	m.look("tests",
		func() { m.download("/experiments") },
		func() { m.open("/") })
	for name, path := range map[string]string{
		"lists": "/customers", "versions": "/customers/" + m.version + "/versions", "segmentations": "/segments", "slots": "/slots",
		"events": "/events", "suppressions": "/suppressions", "track": m.test + "/run", "rolled-out": lastTest + "/rollout",
	} {
		m.look(name, nil, func() { m.open(path) })
	}
	m.look("erase",
		func() { m.api("POST", "/erasures", fmt.Sprintf(`{"customer_ids": [%q]}`, m.someone(2))) },
		func() {
			m.open("/settings/erasure").submit("/settings/erasure", url.Values{"customer_ids": {m.someone(3)}}, "")
		})
	m.lookUp("erasure")
	m.stop()
	m.installation.start()
	m.look("restarted", nil, func() { m.open("/") })
	m.lookUp("restart")
}
