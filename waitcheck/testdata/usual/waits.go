package usual

import (
	"fmt"
	"net"
	"net/http"
	"os/exec"

	"github.com/waitbench/waitbench/waitcheck/testdata/api"
)

type source interface {
	Item(id string) (api.Item, error)
}

func throughInterface(s source, ids []string) {
	for _, id := range ids { // want `usual.source.Item > api.Client.Item`
		fmt.Println(s.Item(id))
	}
}

type doer interface {
	Do(*http.Request) (*http.Response, error)
}

func byShape(d doer, urls []string) {
	for _, url := range urls { // want `an HTTP request`
		req, _ := http.NewRequest("GET", url, nil)
		fmt.Println(d.Do(req))
	}
}

var lookUp = c.Item

func throughValues(ids []string) {
	for _, id := range ids { // want `lookUp > api.Client.Item`
		fmt.Println(lookUp(id))
	}
	show := func(id string) { fmt.Println(c.Item(id)) }
	for _, id := range ids { // want `an HTTP request`
		show(id)
	}
}

func twice[T any](try func() (T, error)) (T, error) {
	if v, err := try(); err == nil {
		return v, nil
	}
	return try()
}

func throughCallback(ids []string) {
	for _, id := range ids { // want `usual.twice > api.Client.Item`
		fmt.Println(twice(func() (api.Item, error) { return c.Item(id) }))
	}
}

func git(args ...string) ([]byte, error) { return exec.Command("git", args...).Output() }

func others(names []string) {
	for _, name := range names { // want `a subprocess`
		fmt.Println(git("show", name))
	}
	for _, name := range names { // want `the network`
		fmt.Println(net.LookupHost(name))
	}
	for _, name := range names { // want `a remote call`
		var item api.Item
		api.Graph(`query { item(id: "`+name+`") { size } }`, &item)
	}
}

func fetchThenLog() {
	fmt.Println(git("fetch"))
	fmt.Println(git("log"))
}

func notByName(ids []string) {
	for _, id := range ids {
		fmt.Println(api.FetchLocal(id))
	}
}

type namedSource interface {
	source
	Name() string
}

type named struct{ source }

func (named) Name() string { return "" }

func throughWrapper(s namedSource, ids []string) {
	for _, id := range ids { // want `api.Client.Item`
		fmt.Println(s.Item(id))
	}
}

// The last request gains most beside the other.
func likeWithLike() {
	remote, _ := git("show", "remote")
	project, _ := c.Item(string(remote)) // want `2 HTTP requests`
	open, _ := c.Item("open")
	fmt.Println(project, open)
}

type feed interface{ Latest() api.Item }

type news struct{}

func (news) Latest() api.Item {
	item, _ := c.Item("news")
	return item
}

// The item only chooses the method.
func eachImplementation(feeds []feed) {
	for _, f := range feeds { // want `usual.news.Latest`
		fmt.Println(f.Latest())
	}
}

func withStatus(path string) (api.Item, *http.Response, error) {
	resp, err := http.Get(path)
	return api.Item{}, resp, err
}

func checksByStatus() {
	if _, resp, err := withStatus("exists"); err != nil || resp.StatusCode != http.StatusOK {
		return
	}
	fmt.Println(c.Item("b"))
}

func statusChoosesRequest() error {
	resp, _ := http.Get("target")
	if resp.StatusCode != http.StatusOK {
		return c.Remove("mention")
	}
	fmt.Println(c.Item("source"))
	return nil
}

func statusIsAnswer() error {
	resp, _ := http.Get("target")
	if resp.StatusCode == http.StatusNotFound {
		return nil
	}
	fmt.Println(c.Item("source"))
	return nil
}

func statusIsFailure() error {
	resp, _ := http.Get("target") // want `2 HTTP requests`
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("target: %s", resp.Status)
	}
	fmt.Println(c.Item("source"))
	return nil
}
