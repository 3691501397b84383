package gate

import (
	"slices"
	"strings"

	"golang.org/x/perf/benchfmt"

	"github.com/waitbench/waitbench/internal/benchfile"
)

// An ID names a benchmark.
type ID struct {
	Package string
	Name    string // in full, less "Benchmark": "Encode/json-8"
}

// printedName returns a name as a report shows it. A function that is called
// just Benchmark keeps that word, or nothing would be left of it.
func printedName(name string) string {
	if name == "" || name[0] == '-' || name[0] == '/' {
		return "Benchmark" + name
	}
	return name
}

// A Side collects the results of the old or of the new code. Its zero value is
// empty and ready to use.
type Side struct {
	Label string // what to call it: a file name, or a revision

	benchmarks []*benchmark
	byID       map[ID]*benchmark
	context    *context // of the last result
	last       *benchmark
}

// A context is the configuration that a stretch of results shares.
type context struct {
	config []benchfmt.Config
	pkg    string
	// imported says that pkg is from a "pkg:" line, and so is spelled as any
	// other run would spell it.
	imported bool
	machine  machine
}

// A machine holds the values of machineKeys.
type machine [3]string

var machineKeys = machine{"goos", "goarch", "cpu"}

type benchmark struct {
	ID
	*context
	units []samples
	// mixed says how the machine changed between samples, if it did.
	mixed string
}

type samples struct {
	unit   string
	values []float64
}

// Add adds the values of a result, which it does not keep. Samples stay in the
// order in which they are added.
func (s *Side) Add(r *benchfmt.Result) {
	if s.context == nil || !benchfile.SameConfig(s.context.config, r.Config) {
		pkg := benchfile.Package(r)
		s.context = &context{config: r.Clone().Config, pkg: pkg, imported: pkg != "" && pkg == r.GetConfig("pkg")}
		for i, key := range machineKeys {
			s.context.machine[i] = strings.Join(strings.Fields(r.GetConfig(key)), " ")
		}
	}
	b := s.last
	if b == nil || b.Name != string(r.Name) || b.Package != s.context.pkg {
		b = s.benchmark(ID{s.context.pkg, string(r.Name)})
		s.last = b
	}
	if b.context != s.context && b.mixed == "" {
		b.mixed = b.machine.differs(s.context.machine)
	}
	for _, v := range r.Values {
		i := slices.IndexFunc(b.units, func(s samples) bool { return s.unit == v.Unit })
		if i < 0 {
			i = len(b.units)
			b.units = append(b.units, samples{v.Unit, make([]float64, 0, 10)}) // -count 10 is usual
		}
		b.units[i].values = append(b.units[i].values, v.Value)
	}
}

func (s *Side) benchmark(id ID) *benchmark {
	b := s.byID[id]
	if b == nil {
		if s.byID == nil {
			s.byID = map[ID]*benchmark{}
		}
		b = &benchmark{ID: id, context: s.context}
		s.byID[id] = b
		s.benchmarks = append(s.benchmarks, b)
	}
	return b
}

// values returns the samples of a unit. A nil benchmark has none.
func (b *benchmark) values(unit string) []float64 {
	if b != nil {
		for _, s := range b.units {
			if s.unit == unit {
				return s.values
			}
		}
	}
	return nil
}

// result returns what a policy's filters look at.
func (b *benchmark) result() *benchfmt.Result {
	r := &benchfmt.Result{Config: b.config, Name: benchfmt.Name(b.Name)}
	if !b.imported && b.Package != "" {
		r = r.Clone()
		r.SetConfig("pkg", b.Package)
	}
	return r
}

// differs names the first key that both machines give, and give differently.
func (m machine) differs(other machine) string {
	for i, key := range machineKeys {
		if m[i] != other[i] && m[i] != "" && other[i] != "" {
			return key + " " + m[i] + " against " + other[i]
		}
	}
	return ""
}
