package usual

import (
	"errors"
	"fmt"
	"time"

	"github.com/waitbench/waitbench/waitcheck/testdata/api"
)

func two() (int, error) {
	a, err := c.Item("a") // want `2 HTTP requests wait in a row.*2 rounds; together they would take 1.*errgroup`
	if err != nil {
		return 0, err
	}
	b, err := c.Item("b")
	return a.Size + b.Size, err
}

func afterTheFirst() {
	item, _ := c.Item("a")
	owner, _ := c.Item(item.Owner) // want `2 HTTP requests`
	next, _ := c.Item(item.Next)
	fmt.Println(owner, next)
}

type options struct{ a, b bool }

func underOptions(o options) {
	if o.a {
		fmt.Println(c.Item("a")) // want `2 HTTP requests`
	}
	if o.b {
		fmt.Println(c.Item("b"))
	}
}

type page struct{ a, b, c api.Item }

func (p *page) loadA() error { return c.Do("GET", "a", &p.a) }
func (p *page) loadB() error { return c.Do("GET", "b", &p.b) }
func (p *page) loadC() error { return c.Do("GET", p.a.Next, &p.c) }

func intoFields(p *page) error {
	return errors.Join(p.loadA(), p.loadB()) // want `2 HTTP requests`
}

// The rest have to wait.

func throughField(p *page) error { return errors.Join(p.loadA(), p.loadC()) }

func throughAlias(items []*api.Item) {
	first := items[0]
	c.Do("GET", "a", first)
	fmt.Println(c.Item(items[0].Next))
}

func conditionOnAnswer() {
	if a, _ := c.Item("a"); !a.Ready {
		return
	}
	fmt.Println(c.Item("b"))
}

func validate(item api.Item) error {
	if !item.Ready {
		return errors.New("not ready")
	}
	return nil
}

func conditionInHelper() {
	a, _ := c.Item("a")
	if err := validate(a); err != nil {
		return
	}
	fmt.Println(c.Item("b"))
}

func ready(id string) bool {
	item, _ := c.Item(id)
	return item.Ready
}

func shortCircuit() bool { return ready("a") || ready("b") }

func permissionFirst() {
	if _, err := c.Item("permission"); err != nil {
		return
	}
	fmt.Println(c.Item("b"))
}

func orElse() (api.Item, error) {
	a, err := c.Item("a")
	if err != nil {
		return c.Item("b")
	}
	return a, nil
}

func unlessItWorked() (api.Item, error) {
	if a, err := c.Item("a"); err == nil {
		return a, nil
	}
	return c.Item("b")
}

func exclusive(kind string) (api.Item, error) {
	switch kind {
	case "a":
		return c.Item("a")
	case "b":
		return c.Item("b")
	}
	return c.Item("c")
}

func exclusiveByValue(kind string) {
	if kind == "a" {
		fmt.Println(c.Item("a"))
	}
	if kind == "b" {
		fmt.Println(c.Item("b"))
	}
}

func readAfterWrite() {
	fmt.Println(c.Item("a"))
	c.Remove("b")
	fmt.Println(c.Item("count"))
}

func sleepBetween() {
	fmt.Println(c.Item("a"))
	time.Sleep(time.Second)
	fmt.Println(c.Item("b"))
}

func awaitsReady(id string) (api.Item, error) {
	for {
		item, err := c.Item(id)
		if err != nil {
			return item, err
		}
		if item.Ready {
			return item, nil
		}
		time.Sleep(time.Second)
	}
}

func untilReady(id string) (api.Item, error) { return awaitsReady(id) }

func afterPolling() {
	fmt.Println(untilReady("job"))
	fmt.Println(c.Item("result"))
}

type session struct{ user string }

func (s *session) name() string {
	if s.user != "" {
		return s.user
	}
	item, _ := c.Item("me")
	s.user = item.Owner
	return s.user
}

func remembered(s *session, ids []string) {
	for _, id := range ids {
		fmt.Println(id, s.name())
	}
}
