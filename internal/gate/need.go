package gate

// A Need says what further samples would help to judge a benchmark.
type Need struct {
	Short, Long bool // another round of this length
	// Confirm says that short runs have proven a regression, and that the long
	// ones are to show whether go test would see it.
	Confirm bool
	Urgency Urgency
	// Extra is the further time that a tight threshold calls for, as a multiple
	// of the time that the default one gets.
	Extra float64
}

// An Urgency says how much a [Need] matters when time runs short.
type Urgency int

// The urgencies, from least to most.
const (
	Idle     Urgency = iota // it looks unchanged
	Suspect                 // it looks worse, or is too noisy to tell
	Alarming                // it looks beyond the threshold
	Owed                    // it has too few rounds for any verdict
)

func (n Need) any() bool { return n.Short || n.Long }

func (n Need) and(m Need) Need {
	return Need{
		Short:   n.Short || m.Short,
		Long:    n.Long || m.Long,
		Confirm: n.Confirm || m.Confirm,
		Urgency: max(n.Urgency, m.Urgency),
		Extra:   max(n.Extra, m.Extra),
	}
}

// afterFailure returns the need once something has regressed. Doubt can no longer
// change the verdict, so it is worth no more than the usual time.
func (n Need) afterFailure() Need {
	n.Extra = 0
	if n.Urgency == Alarming {
		n.Urgency = Suspect
	}
	return n
}

// leastDoubt is the least threshold by which doubt about a time is measured.
// Under a threshold of 0, any noise would be trouble.
const leastDoubt = 0.01

// forDoubt returns the rule by which doubt is measured.
func (r Rule) forDoubt() Rule {
	if r.Timed {
		r.Threshold = max(r.Threshold, leastDoubt)
	}
	return r
}

// looksBeyond reports whether the row's estimate is worse by over n thresholds.
func (r Row) looksBeyond(n float64) bool { return r.Rule.forDoubt().beyond(n, r.Change) }

// mayBeTrouble reports whether noise could hide a change that must not pass.
// A few unlucky rounds would otherwise end its sampling for good.
func (r Row) mayBeTrouble() bool {
	const margin = 2 // standard errors
	return r.mean+margin*r.stderr > doubtLimit*r.Rule.forDoubt().Threshold
}

// needing returns the row as unclear, with a need that is as urgent as the row
// looks. The need is owed until the row has the least number of samples.
func (r Row) needing(need Need, least int) Row {
	switch {
	case len(r.Old) < least:
		need.Urgency = Owed
	case r.looksBeyond(1):
		need.Urgency = Alarming
	case r.looksBeyond(0.5), r.mayBeTrouble():
		need.Urgency = Suspect
	}
	if r.Rule.Timed {
		// A smaller change takes more rounds to tell from noise.
		need.Extra = max(defaultThreshold/r.Rule.forDoubt().Threshold-1, 0)
	}
	r.Status, r.need = Unclear, need
	return r
}

// fewest returns the number of pairs that [paired] needs, to confirm how the row looks.
func (r Row) fewest() int {
	if r.looksBeyond(1) {
		return minToFail
	}
	return minToPass
}
