package usual

import (
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/waitbench/waitbench/waitcheck/testdata/api"
)

// Each loop here has to wait, or overlaps already.

func cursor() {
	next := ""
	for range 100 {
		page, _ := c.Item(next)
		next = page.Next
	}
}

func cursorInAnswer() {
	var page api.Item
	for range 100 {
		c.Do("GET", page.Next, &page)
	}
}

type pager struct{ next string }

func (p *pager) page() api.Item {
	page, _ := c.Item(p.next)
	p.next = page.Next
	return page
}

func cursorInHelper(p *pager) {
	for range 100 {
		fmt.Println(p.page())
	}
}

func boundFromAnswer() {
	for page, pages := 0, 1; page < pages; page++ {
		item, _ := c.Item(fmt.Sprint(page))
		pages = item.Size
	}
}

func lastPage() {
	for page := 0; page < 100; page++ {
		if item, _ := c.Item(fmt.Sprint(page)); item.Size == 0 {
			break
		}
	}
}

func growingQueue(queue []string) {
	for i := 0; i < len(queue); i++ {
		item, _ := c.Item(queue[i])
		queue = append(queue, item.Next)
	}
}

func previousSlot(items []api.Item) {
	for i := 1; i < len(items); i++ {
		items[i], _ = c.Item(items[i-1].Next)
	}
}

func retry(id string) (item api.Item, err error) {
	for range 3 {
		if item, err = c.Item(id); err == nil {
			break
		}
	}
	return item, err
}

func poll(id string) {
	for {
		if item, _ := c.Item(id); item.Ready {
			return
		}
	}
}

func fallback(mirrors []string) api.Item {
	for _, mirror := range mirrors {
		item, err := c.Item(mirror)
		if err != nil {
			continue
		}
		return item
	}
	return api.Item{}
}

func search(ids []string) string {
	for _, id := range ids {
		if item, _ := c.Item(id); item.Ready {
			return id
		}
	}
	return ""
}

func searchByFlag(ids []string) (found bool) {
	for _, id := range ids {
		if found {
			break
		}
		item, _ := c.Item(id)
		found = item.Ready
	}
	return found
}

func onlyTheMatch(ids []string, want string) (api.Item, error) {
	for _, id := range ids {
		if id == want {
			return c.Item(id)
		}
	}
	return api.Item{}, nil
}

func rest() { time.Sleep(time.Second) }

func paced(ids []string, ticks *time.Ticker) {
	for _, id := range ids {
		fmt.Println(c.Item(id))
		rest()
	}
	for _, id := range ids {
		<-ticks.C
		fmt.Println(c.Item(id))
	}
}

func onlyMade(ids []string) (tasks []func() (api.Item, error)) {
	for _, id := range ids {
		tasks = append(tasks, func() (api.Item, error) { return c.Item(id) })
	}
	return tasks
}

func overlapped(ids []string) error {
	var g errgroup.Group
	for _, id := range ids {
		go c.Item(id)
		g.Go(func() error {
			_, err := c.Item(id)
			return err
		})
	}
	return g.Wait()
}

func worker(ids <-chan string) {
	for id := range ids {
		fmt.Println(c.Item(id))
	}
}

func workers(shares [][]string) {
	var wg sync.WaitGroup
	for _, share := range shares {
		wg.Go(func() {
			for _, id := range share {
				fmt.Println(c.Item(id))
			}
		})
	}
	wg.Wait()
}

func onlyOnError(errs []error) {
	for _, err := range errs {
		if err != nil {
			c.Remove(err.Error())
		}
	}
}

func wordsAFailure(size int) error {
	item, _ := c.Item("a")
	if size < 0 {
		sizes, _ := c.Item("sizes")
		return fmt.Errorf("the size is not one of %v", sizes)
	}
	fmt.Println(item)
	return nil
}

type Limiter struct{ turns chan bool }

func inTurn(l *Limiter, do func()) { do() }

func underLimiter(l *Limiter, ids []string) {
	for _, id := range ids {
		inTurn(l, func() { fmt.Println(c.Item(id)) })
	}
}

func listOfOne(name string) {
	var ids []string
	if name == "" {
		ids = []string{"all"}
	} else {
		ids = []string{name}
	}
	for _, id := range ids {
		fmt.Println(c.Item(id))
	}
}

type prompter interface {
	Select(options ...string) string
}

func choosesEach(p prompter, ids []string) {
	for _, id := range ids {
		fmt.Println(c.Item(p.Select(id, "other")))
	}
}
