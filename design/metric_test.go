package design

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAProtocolListsTheMetricsThatItsReadoutReports(t *testing.T) {
	tested := mustParse(t, minimal).Protocol()
	first := tested.WithMethod(FirstMethod)
	onProfit := mustParse(t, minimal+"metric: profit\nmargin_rate: 0.4").Protocol()
	period := first.RollOut(map[string]Action{"s1": Tailored}, 0.05).Over(tested.Period(), 3).CountingEveryOrder()
	guards := []MetricProtocol{{Harm, Guards, 0}, {Harm, Guards, 1}}
	for name, c := range map[string]struct {
		protocol  *Protocol
		deciding  Metric
		informing []Metric
	}{
		"conversion":          {tested, Conversion, []Metric{Orders, Revenue}},
		"profit":              {onProfit, Profit, []Metric{Conversion, Orders, Revenue}},
		"the first method":    {first, Conversion, nil},
		"a period of 3 sends": {period, Orders, []Metric{Conversion, Revenue}},
	} {
		want := append([]MetricProtocol{{Name: c.deciding, Role: Decides}}, guards...)
		for _, metric := range c.informing {
			want = append(want, MetricProtocol{Name: metric, Role: Informs})
		}
		if diff := cmp.Diff(want, c.protocol.Metrics); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestAPlanCannotNameAMetricThatOnlyInformsOrGuards(t *testing.T) {
	for _, metric := range []Metric{Orders, Revenue, Harm} {
		_, err := Parse([]byte(minimal + "metric: " + string(metric)))
		if want := `metric: "` + string(metric) + `" is not a metric; use conversion or profit`; err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
