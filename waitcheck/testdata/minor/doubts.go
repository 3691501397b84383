package minor

import (
	"fmt"
	"os"
	"os/exec"

	"golang.org/x/sync/errgroup"

	"github.com/waitbench/waitbench/waitcheck/testdata/api"
)

func git(args ...string) string {
	out, _ := exec.Command("git", args...).Output()
	return string(out)
}

func newPager() *os.Process {
	p, _ := os.StartProcess(git("config", "--get", "core.pager"), nil, &os.ProcAttr{})
	return p
}

func startsProcess(c *api.Client) {
	item, _ := c.Item("a") // want `2 requests`
	fmt.Println(item, newPager())
}

func changesFolder(folders []string) {
	for _, folder := range folders { // want `a subprocess`
		os.Chdir(folder)
		fmt.Println(git("log", folder))
	}
}

func changesFile() {
	before := git("status") // want `2 subprocesses`
	os.Remove("file")
	fmt.Println(before, git("diff"))
}

func show(c *api.Client, id string) int {
	item, _ := c.Item(id)
	fmt.Println(item)
	return item.Size
}

func prints(c *api.Client) int {
	return show(c, "a") + show(c, "b") // want `2 HTTP requests`
}

func authenticate(c *api.Client) (api.Item, error) { return c.Item("me") }

func admitsFirst(c *api.Client) {
	user, err := authenticate(c) // want `2 HTTP requests`
	if err != nil {
		return
	}
	secret, _ := c.Item("secret")
	fmt.Println(user, secret)
}

func start(g *errgroup.Group, task func() error) { g.Go(task) }

func inTask(c *api.Client, g *errgroup.Group, items []api.Item) {
	for _, item := range items {
		start(g, func() error {
			fmt.Println(c.Item(item.Owner)) // want `2 HTTP requests`
			fmt.Println(c.Item(item.Next))
			return nil
		})
	}
}

func inWorker(c *api.Client, items <-chan api.Item) {
	for item := range items {
		fmt.Println(c.Item(item.Owner)) // want `2 HTTP requests`
		fmt.Println(c.Item(item.Next))
	}
}

func last(s *api.Store, table string) (int, error) {
	for cursor := 0; ; {
		next, err := s.One("SELECT next FROM "+table+" WHERE id = ?", cursor)
		if err != nil {
			return 0, err
		}
		if next == 0 {
			return cursor, nil
		}
		cursor = next
	}
}

func pagesOfEach(s *api.Store, tables []string) {
	for _, table := range tables { // want `Batch them`
		fmt.Println(last(s, table))
	}
}
