package minor

import (
	"database/sql"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"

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

var options sync.Map

func option(s *api.Store, key string) any {
	if v, ok := options.Load(key); ok {
		return v
	}
	v, _ := s.Size(key)
	options.Store(key, v)
	return v
}

func label(s *api.Store, id string) string { return fmt.Sprint(option(s, "prefix"), id) }

func cached(s *api.Store, ids []string) {
	for _, id := range ids { // want `Batch them`
		fmt.Println(label(s, id))
	}
}

func picksOne(c *api.Client, ids []string, platform string) {
	for _, id := range ids { // want `an HTTP request`
		if strings.Contains(id, platform) {
			fmt.Println(c.Item(id))
		}
	}
	for _, id := range ids { // want `an HTTP request`
		if id != platform {
			continue
		}
		fmt.Println(c.Item(id))
	}
}

var counts = []string{"SELECT count(*) FROM a", "SELECT max(size) FROM b"}

func differentStatements(s *api.Store) {
	for _, query := range counts { // want `Batch them`
		fmt.Println(s.One(query))
	}
}

func getsOrCreates(c *api.Client, ids []string) {
	for _, id := range ids { // want `an HTTP request`
		item, err := c.Item(id)
		if err != nil {
			item, _ = c.GetTicket(id)
		}
		fmt.Println(item)
	}
}

func executes(s *api.Store, ids []string) {
	for _, id := range ids { // want `Batch them`
		fmt.Println(s.DB.Exec("SELECT archive(?)", id))
	}
}

func differentTables(s *api.Store) {
	for _, table := range []string{"a", "b"} { // want `Batch them`
		fmt.Println(s.One("SELECT count(*) FROM " + table))
	}
}

func itemInStatement(s *api.Store, tables []string) {
	for _, table := range tables { // want `Batch them`
		fmt.Println(s.One("SELECT count(*) FROM " + table))
	}
}

func withPrefix(s *api.Store, id string) string {
	prefix, _ := s.Size("prefix")
	return fmt.Sprint(prefix, id)
}

func ignoresItem(s *api.Store, ids []string) {
	for _, id := range ids { // want `Batch them`
		fmt.Println(withPrefix(s, id))
	}
}

type record struct {
	store *api.Store
	id    string
}

func carriesItsPool(records []record) {
	for _, r := range records { // want `Run them together`
		fmt.Println(r.store.Size(r.id))
	}
}

func export(s *api.Store, id string) error {
	size, _ := s.Size(id)
	return os.WriteFile(id, make([]byte, size), 0o600)
}

func exportsEach(s *api.Store, ids []string) {
	for _, id := range ids { // want `Batch them`
		fmt.Println(export(s, id))
	}
}

func walk(s *api.Store, id string) int {
	a, _ := s.Size(id)
	b, _ := s.Size(fmt.Sprint(a))
	c, _ := s.Size(fmt.Sprint(b))
	d, _ := s.Size(fmt.Sprint(c))
	e, _ := s.Size(fmt.Sprint(d))
	return e
}

func wholeProcedures(s *api.Store, ids []string) {
	for _, id := range ids { // want `Batch them`
		fmt.Println(walk(s, fmt.Sprint(walk(s, id))))
	}
}

func behindYield(s *api.Store, ids []string, yield func(int, error) bool) {
	for _, id := range ids { // want `Batch them`
		if !yield(s.Size(id)) {
			return
		}
	}
}

func requestInTransaction(c *api.Client, tx *sql.Tx, ids []string) {
	for _, id := range ids { // want `Batch them.*cannot overlap`
		fmt.Println(tx.QueryRow("SELECT size FROM items WHERE id = ?", id))
		fmt.Println(c.Item(id))
	}
}

func picksByKey(c *api.Client, attributes map[string]string) {
	for key, value := range attributes { // want `an HTTP request`
		if key == "href" {
			fmt.Println(c.Item(value))
		}
	}
	for key, value := range attributes { // want `an HTTP request`
		switch key {
		case "src":
			fmt.Println(c.Item(value))
		}
	}
}

var known = make(map[string]api.Item)

func remembered(c *api.Client, id string) api.Item {
	if item, ok := known[id]; ok {
		return item
	}
	known[id], _ = c.Item(id)
	return known[id]
}

func cachedWithoutLock(c *api.Client, ids []string) {
	for _, id := range ids { // want `share minor.known.id.`
		fmt.Println(remembered(c, id))
	}
}

type device struct {
	mu    sync.Mutex
	fetch func(string) (api.Item, error)
}

func newDevice(c *api.Client) *device { return &device{fetch: c.Item} }

func (d *device) read(c *api.Client, id string) (api.Item, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return c.Item(id)
}

func takesTurns(c *api.Client, d *device, ids []string) {
	for _, id := range ids { // want `an HTTP request`
		fmt.Println(d.read(c, id))
	}
}

func throughField(d *device) {
	fmt.Println(d.fetch("a")) // want `2 HTTP requests`
	fmt.Println(d.fetch("b"))
}

func (r *crowded) load(c *api.Client, id string) {
	item, _ := c.Item(id)
	r.id, r.owner, r.next, r.size = item.ID, item.Owner, item.Next, item.Size
}

type crowded struct {
	id, owner, next string
	size            int
}

func sharesMuch(c *api.Client, r *crowded, ids []string) {
	for _, id := range ids { // want `share r.id and r.owner and r.next,`
		r.load(c, id)
	}
}

func picksOnTheRight(c *api.Client, ids []string, sought string) (found bool) {
	for _, id := range ids { // want `doubtful: few passes may wait`
		found = id == sought && show(c, id) > 0
	}
	return found
}

type bridge interface{ Status(id string) string }

type (
	remote struct{ c *api.Client }
	local  struct{}
	silent struct{}
)

func (r remote) Status(id string) string {
	item, _ := r.c.Item(id)
	return item.Owner
}

func (local) Status(string) string  { return "here" }
func (silent) Status(string) string { return "" }

func oneInThree(b bridge, ids []string) {
	fmt.Println(b.Status("a"), b.Status("b")) // want `doubtful: the calls may not all be made`
	for _, id := range ids {                  // want `doubtful: few passes may wait`
		fmt.Println(b.Status(id))
	}
}

func monitors(c *api.Client, host string) {
	addresses, err := net.LookupHost(host) // want `doubtful: one call may admit the rest`
	if err != nil {
		return
	}
	item, _ := c.Item(host)
	fmt.Println(addresses, item)
}

func maxOf(column string) string {
	return fmt.Sprintf("SELECT max(%s) FROM items WHERE size > ?", column)
}

func itemInTextAndValues(s *api.Store, items []api.Item) {
	for _, item := range items { // want `doubtful: the queries differ`
		fmt.Println(s.One(maxOf(item.ID), item.Size))
	}
	for _, item := range items { // want `doubtful: the queries differ`
		fmt.Println(s.One("SELECT count(*) FROM "+item.ID+" WHERE size > ?", item.Size))
	}
}

func longPass(c *api.Client, items []api.Item) {
	for _, item := range items { // want `doubtful: a pass is long`
		if item.ID == "" {
			continue
		}
		if item.Ready {
			continue
		}
		name, version, _ := strings.Cut(item.ID, "@")
		group, base, _ := strings.Cut(name, "/")
		major, minor, _ := strings.Cut(version, ".")
		if major == "" {
			major = "0"
		}
		if minor == "" {
			minor = "0"
		}
		if base == "" {
			group, base = "main", group
		}
		found, err := c.Item(base)
		if err != nil {
			fmt.Println(err)
			continue
		}
		fmt.Println(group, major, minor, found)
	}
}

func createRecord(c *api.Client, name string) error {
	_, err := c.Item("create?name=" + name)
	return err
}

func writesByGet(c *api.Client, names []string) {
	for _, name := range names { // want `The calls may write`
		createRecord(c, name)
	}
}

type functions interface{ Drop(id string) error }

type (
	dryRunQuietly struct{}
	dryRunLoudly  struct{}
)

func (dryRunQuietly) Drop(string) error { return nil }
func (dryRunLoudly) Drop(string) error  { return nil }
func (r remote) Drop(id string) error   { return r.c.Remove(id) }

func besideDryRuns(f functions, ids []string) {
	for _, id := range ids { // want `each answer. The calls may write`
		f.Drop(id)
	}
}

func download(c *api.Client, id string) int {
	item, _ := c.Item(id)
	os.WriteFile(id, []byte(item.Owner), 0o600)
	return item.Size
}

func writesFiles(c *api.Client) int {
	return download(c, "a") + download(c, "b") // want `doubtful: their order may matter`
}

func queryProgram(program string, args ...string) string {
	out, _ := exec.Command(program, args...).Output()
	return string(out)
}

func anyPrograms(programs []string) {
	for _, program := range programs { // want `The calls may write`
		fmt.Println(queryProgram(program))
	}
}

func byOffset(s *api.Store, offsets []int) {
	for _, offset := range offsets { // want `doubtful: a pass is more than a look-up`
		fmt.Println(s.One("SELECT size FROM items LIMIT 1 OFFSET ?", offset))
	}
}
