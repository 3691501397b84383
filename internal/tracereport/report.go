// Package tracereport sums up the requests of a recording: for each kind, how
// long they took, which of their waits went one after another, and what running
// those together could save.
package tracereport

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/waitbench/waitbench/internal/recording"
	"github.com/waitbench/waitbench/internal/timeline"
)

// A Report is what a recording shows.
type Report struct {
	// Limit is how many waits at a time the savings are for, or 0 for all at once.
	Limit int
	// Kinds are in order of their largest saving. Those without a series come
	// last, in order of their total time.
	Kinds []*Kind
	// Notes are those of the recording.
	Notes []string

	damaged bool // the recording is
}

// A Kind is the requests that ask for the same thing.
type Kind struct {
	Name string
	// Requests are in order of elapsed time. There is at least one.
	Requests []*timeline.Timeline
	// Series are in order of saving, largest first.
	Series []Series

	total time.Duration // of the requests
}

// A Series is one that some requests of a kind have. Its Count and Runs are the
// most in any one of them, and its times are the means of them all.
type Series struct {
	timeline.Series
	Kind     string
	Requests int // that have it
	Fewest   int // the lowest Count among them
}

// New analyzes a recording, with savings for limit waits at a time.
func New(rec recording.Recording, limit int) *Report {
	kinds := make(map[string]*Kind)
	for i := range rec.Requests {
		r := &rec.Requests[i]
		k := kinds[r.Kind]
		if k == nil {
			k = &Kind{Name: r.Kind}
			kinds[r.Kind] = k
		}
		k.Requests = append(k.Requests, &r.Timeline)
		k.total += r.Elapsed
	}
	for _, k := range kinds {
		slices.SortStableFunc(k.Requests, byElapsed)
		k.Series = k.findSeries(limit)
	}
	sorted := slices.SortedFunc(maps.Values(kinds), func(a, b *Kind) int {
		return cmp.Or(
			cmp.Compare(b.saving(), a.saving()),
			cmp.Compare(len(b.Series), len(a.Series)),
			cmp.Compare(b.total, a.total),
			strings.Compare(a.Name, b.Name),
		)
	})
	return &Report{Limit: limit, Kinds: sorted, Notes: rec.Notes, damaged: rec.Damaged}
}

// Series returns the series of every kind, largest saving first.
func (r *Report) Series() []Series {
	var all []Series
	for _, k := range r.Kinds {
		all = append(all, k.Series...)
	}
	slices.SortStableFunc(all, bySaving)
	return all
}

func byElapsed(a, b *timeline.Timeline) int { return cmp.Compare(a.Elapsed, b.Elapsed) }

func bySaving(a, b Series) int {
	return cmp.Or(cmp.Compare(b.Saving, a.Saving), cmp.Compare(b.Ceiling, a.Ceiling), cmp.Compare(b.Time, a.Time))
}

func (k *Kind) findSeries(limit int) []Series {
	var list []Series
	index := make(map[timeline.Likeness]int)
	for _, r := range k.Requests {
		for _, s := range r.Series(limit) {
			if i, ok := index[s.Likeness]; ok {
				list[i].add(s)
				continue
			}
			index[s.Likeness] = len(list)
			list = append(list, Series{Series: s, Kind: k.Name, Requests: 1, Fewest: s.Count})
		}
	}
	for i := range list {
		s := &list[i]
		n := time.Duration(s.Requests)
		s.Time, s.Together, s.Saving, s.Ceiling = s.Time/n, s.Together/n, s.Saving/n, s.Ceiling/n
	}
	slices.SortStableFunc(list, bySaving)
	return list
}

// add takes in the same series of another request. The times become sums.
func (s *Series) add(other timeline.Series) {
	s.Requests++
	s.Count = max(s.Count, other.Count)
	s.Fewest = min(s.Fewest, other.Count)
	s.Runs = max(s.Runs, other.Runs)
	s.Sequence = s.Sequence || other.Sequence
	s.Query = s.Query && other.Query
	s.Time += other.Time
	s.Together += other.Together
	s.Saving += other.Saving
	s.Ceiling += other.Ceiling
}

// maySaveMore reports whether work that may be in the background hides a tenth or more of the saving.
func (s Series) maySaveMore() bool { return s.Saving < s.Ceiling-s.Ceiling/10 }

// saving returns the largest of any series.
func (k *Kind) saving() time.Duration {
	if len(k.Series) == 0 {
		return 0
	}
	return k.Series[0].Saving
}

// typical returns the request of median length, or the shorter of the two.
func (k *Kind) typical() *timeline.Timeline { return k.Requests[(len(k.Requests)-1)/2] }

func (k *Kind) median() time.Duration {
	low, high := k.typical().Elapsed, k.Requests[len(k.Requests)/2].Elapsed
	return low + (high-low)/2
}

// percentile returns the least time that p in a hundred requests do not exceed.
func (k *Kind) percentile(p int) time.Duration {
	rank := (len(k.Requests)*p + 99) / 100
	return k.Requests[rank-1].Elapsed
}

// A share is the time that waits of one label have on a critical path, less that of their parts.
type share struct {
	timeline.Likeness
	count int // 0 for the request itself
	time  time.Duration
}

// shares divides the time of the typical request along path, its critical
// path. The largest comes first.
func (k *Kind) shares(path []int) []share {
	t := k.typical()
	own, rest := t.OwnTimes(path)
	shares := []share{{Likeness: timeline.Likeness{Label: k.Name}, time: rest}}
	index := make(map[timeline.Likeness]int)
	for n, i := range path {
		w := &t.Waits[i]
		like := timeline.Likeness{Label: w.Label, Service: w.Service}
		if _, ok := index[like]; !ok {
			index[like] = len(shares)
			shares = append(shares, share{Likeness: like})
		}
		s := &shares[index[like]]
		s.count++
		s.time += own[n]
	}
	slices.SortStableFunc(shares, func(a, b share) int { return cmp.Compare(b.time, a.time) })
	return shares
}
