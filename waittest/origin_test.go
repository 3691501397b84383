package waittest

import (
	"os"
	"runtime"
	"slices"
	"testing"
	"testing/fstest"
	"time"
)

// WaitAfter returns a function that sleeps for d and then waits. Its frame is
// in this package, and so not the user's.
//
//go:noinline
func WaitAfter(e *Env, d time.Duration) func() {
	return func() {
		time.Sleep(d)
		_ = e.Wait(e.Context(), "call", time.Millisecond)
	}
}

// WaitTwice is like WaitAfter, for a goroutine that does it again.
//
//go:noinline
func WaitTwice(e *Env, d time.Duration) func() {
	return func() {
		WaitAfter(e, d)()
		WaitAfter(e, d)()
	}
}

// WaitForItem is like WaitAfter, for a library that passes an item.
//
//go:noinline
func WaitForItem(e *Env) func(*int) {
	return func(*int) { WaitAfter(e, 0)() }
}

func TestEnclosingModulesAreTheUsers(t *testing.T) {
	dir := t.TempDir()
	err := os.CopyFS(dir, fstest.MapFS{
		"go.mod":             {Data: []byte("// module comment\nmodule example.com/app // the app\r\n")},
		"lib/go.mod":         {Data: []byte("module example.com/lib\n")},
		"waits/go.mod":       {Data: []byte(`module "waits"`)},
		"waits/page/page.go": {},
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir + "/waits/page")
	got := findUserModules()
	for module, want := range map[string]bool{"example.com/app": true, "waits": true, "example.com/lib": false} {
		if slices.Contains(got, module) != want {
			t.Errorf("the user's modules are %q; has %s: want %t", got, module, want)
		}
	}
}

func FuzzDumpEntry(f *testing.F) {
	f.Add("goroutine 7 [running]:\nmain.f(0x1)\n\tC:/a b/main.go:12 +0x1d\n" +
		"created by main.main in goroutine 1\n\t/main.go:3 +0x2\n")
	f.Fuzz(func(t *testing.T, entry string) {
		p := placeOf(framesOf(entry))
		if p.isUsers() && p.site == "" {
			t.Errorf("goroutine %d of %d has no site: %+v", goroutineOf(entry), parentOf(entry), p)
		}
	})
}

func TestStubsOfCgoAreNotTheUsers(t *testing.T) {
	frames := []runtime.Frame{
		{Function: "main._Cfunc_get", File: "_cgo_gotypes.go", Line: 81},
		{Function: "main.get", File: "/src/get.go", Line: 8},
	}
	if got := placeOf(frames).site; got != "get.go:8" {
		t.Errorf("got %q, want get.go:8", got)
	}
}
