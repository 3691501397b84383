package gate

import (
	"strings"
	"testing"
)

const mayDouble = "Unit calls assume=exact better=lower threshold=100%\n"

func calls(n float64) string { return results("A 1 ? calls", n) }

func TestThresholdOfAUnit(t *testing.T) {
	const (
		named   = "[[rule]]\nunit = 'calls'\n"
		general = "[[rule]]\nfilter = '.name:A'\n"
	)
	for _, c := range []struct {
		name      string
		threshold *Percent
		policy    string
		was, is   float64
		want      Status
	}{
		{"doubled", nil, "", 1, 2, Fine},
		{"more than doubled", nil, "", 100, 201, Regressed},
		{"from zero", nil, "", 0, 1, Regressed},
		{"halved", nil, "", 2, 1, Fine},
		{"more than halved", nil, "", 200, 1, Improved},
		{"tight flag", &Percent{0.02}, "", 1, 2, Fine},
		{"loose flag", &Percent{5}, "", 1, 3, Regressed},
		{"policy", nil, "threshold = '2%'", 1, 2, Fine},
		{"tight general rule", nil, general + "threshold = '2%'", 1, 2, Fine},
		{"loose general rule", nil, general + "threshold = '500%'", 1, 3, Regressed},
		{"tight rule", nil, named + "threshold = '0%'", 100, 101, Regressed},
		{"loose rule", nil, named + "threshold = '500%'", 1, 6, Fine},
		{"named in a filter", nil, "[[rule]]\nfilter = '.unit:calls'\nthreshold = '0%'", 1, 2, Regressed},
		{"the later rule", nil, named + "threshold = '0%'\n" + named + "threshold = '50%'", 2, 3, Fine},
		{"a later general rule", nil, named + "threshold = '0%'\n" + general + "threshold = '50%'", 2, 3, Regressed},
		{"a rule for another", nil, named + "filter = '.name:B'\nthreshold = '500%'", 1, 3, Regressed},
		{"a direction alone", nil, named + "better = 'lower'", 100, 101, Regressed},
		{"ignored", nil, general + "ignore = true", 1, 200, Ignored},
	} {
		policy, err := ReadPolicy(writePolicy(t, c.policy))
		if err != nil {
			t.Fatal(err)
		}
		r := judgeText(t, Gate{Threshold: c.threshold, Policy: policy}, mayDouble+calls(c.was), mayDouble+calls(c.is))
		if got := r.Rows[0].Status; got != c.want {
			t.Errorf("%s: %v to %v is %s, want %s", c.name, c.was, c.is, got, c.want)
		}
	}
}

func TestUnitLinesAddUp(t *testing.T) {
	const bare = "Unit calls assume=exact\n"
	other := strings.Replace(mayDouble, "100%", "50%", 1)
	for _, c := range []struct {
		name, before, after string
		want                Verdict
	}{
		{"in neither", bare, bare, Pass},
		{"in the new run", bare, mayDouble, Fail},
		{"in the old run", mayDouble, bare, Fail},
		{"in a part of each", bare + mayDouble, mayDouble + bare, Fail},
		{"two values", mayDouble, other, Inconclusive},
		{"a bad value", bare, "Unit calls better=lower threshold=double\n", Inconclusive},
	} {
		r := judgeText(t, Gate{}, c.before+calls(1)+times("B", 1), c.after+calls(200)+times("B", 1))
		if r.Verdict() != c.want {
			t.Errorf("%s: %v, want %v; %v", c.name, r.Verdict(), c.want, r.allTroubles())
		}
	}
}

func TestMisspeltRuleThatTightensAUnit(t *testing.T) {
	policy, err := ReadPolicy(writePolicy(t, "[[rule]]\nfilter = '.name:Z'\nunit = 'calls'\nthreshold = '50%'"))
	if err != nil {
		t.Fatal(err)
	}
	if r := judgeText(t, Gate{Policy: policy}, mayDouble+calls(1), calls(2)); r.Verdict() != Inconclusive {
		t.Errorf("got %v, want trouble", r.Verdict())
	}
}
