package revision

import (
	"fmt"

	"github.com/waitbench/waitbench/internal/benchfile"
)

// declareOld records the Unit lines of a run of the base, where the working tree has none.
func (c *Comparison) declareOld(printed *benchfile.Run) {
	for key, unit := range printed.Units {
		if c.found.Units[key] == nil {
			c.found.Units[key] = unit
		}
	}
}

// declareNew records the Unit lines of a run of the working tree. They hold for
// every package, so they must agree, or the order of runs would pick the rule.
func (c *Comparison) declareNew(printed *benchfile.Run) error {
	if printed.UnitError != nil {
		return printed.UnitError
	}
	for key, unit := range printed.Units {
		if have := c.newUnits[key]; have != nil && have.Value != unit.Value {
			return fmt.Errorf("its Unit line gives %s %s=%s, and another benchmark's %[2]s=%[4]s; "+
				"make them agree, or rename one unit", unit.OrigUnit, key.Key, unit.Value, have.Value)
		}
		c.newUnits[key] = unit
		c.found.Units[key] = unit
	}
	return nil
}
