package suite

import (
	"github.com/waitbench/waitbench/internal/render"
	"github.com/waitbench/waitbench/scenarios"
)

// Legend says how to read the tables of a clock.
func Legend(clock scenarios.Clock) render.Paragraph {
	return layoutLegend[clock] + " " + figureLegend[clock]
}

const (
	layout = "Each scenario does one piece of work in several styles, on several engines: " +
		"loop is an event loop written in Go, "
	baseline = "A gain is over the baseline, the first style that gives the same value."
)

var layoutLegend = map[scenarios.Clock]render.Paragraph{
	scenarios.Virtual: layout + "and go is plain goroutines.",
	scenarios.Real:    layout + "go is plain goroutines, and node and bun run JavaScript.",
}

var figureLegend = map[scenarios.Clock]render.Paragraph{
	scenarios.Virtual: "The clock is virtual, so every figure is exact. " +
		"Rounds counts the waits that follow one another. " + baseline,
	scenarios.Real: "A figure is a median, with its 95% interval where that is ±5% or more. " +
		"≈ marks a rough one: a run of under 0.1 ms, or an interval of ±50% or more. " +
		"The ideal time has no overhead, and a reference is the time that a published lesson printed on Node 24. " +
		baseline + " Level is within 5%, and any larger difference has p under 0.05 unless a note says otherwise.",
}

const claimLegend = "A claim is what a scenario says its figures must be. Each is checked against this run."

// worldLegend names what the listings use and do not show.
const worldLegend = "In the code, a request goes to a made-up service that answers after a set time. " +
	"JavaScript's request and Go's e.Request start one and return a promise; " +
	"e.Fetch makes one and blocks, and e.FetchAsync returns a channel. " +
	"work and e.Work keep the thread busy, and a watched timer's callback notes how late it is called. " +
	"JavaScript gets Go's inputs as arguments."
