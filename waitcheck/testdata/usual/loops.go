package usual

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"

	"github.com/waitbench/waitbench/waitcheck/testdata/api"
)

var c *api.Client

func appends(ids []string) (items []api.Item, _ error) {
	for _, id := range ids { // want `api.Client.Item > api.Client.Do > http.Client.Do.*N/8.*SetLimit\(8\)`
		item, err := c.Item(id)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

func fillsSlots(items []api.Item) (err error) {
	for i := 0; i < len(items); i++ { // want `each pass`
		if items[i], err = c.Item(items[i].ID); err != nil {
			return err
		}
	}
	return nil
}

func fillsMapOnce(ids []string) map[string]api.Item {
	known := map[string]api.Item{}
	for _, id := range ids { // want `each pass.*share known, which is written`
		if _, ok := known[id]; ok {
			continue
		}
		known[id], _ = c.Item(id)
	}
	return known
}

func addsUp(ids map[string]bool, sizes chan<- int) (total int) {
	for id := range ids { // want `each pass`
		item, err := c.Item(id)
		if err != nil {
			log.Print(err)
			continue
		}
		total += item.Size
		sizes <- item.Size
	}
	return total
}

func constantCount() {
	for page := 1; page <= 20; page++ { // want `20 passes take 20 rounds; 8 at a time they would take 3`
		fmt.Println(c.Item(fmt.Sprint(page)))
	}
}

func checksStatus(ctx context.Context, urls []string) error {
	for _, url := range urls { // want `each pass`
		select {
		case <-ctx.Done():
			return ctx.Err()
		default:
		}
		resp, err := http.Get(url)
		if err != nil {
			return err
		}
		resp.Body.Close()
		if resp.StatusCode != http.StatusOK {
			return errors.New(resp.Status)
		}
	}
	return nil
}

func nested(groups [][]string) {
	for _, ids := range groups {
		for _, id := range ids { // want `each pass`
			fmt.Println(c.Item(id))
		}
	}
}

func pagesOfEach(ids []string) {
	for _, id := range ids { // want `each pass`
		for next := id; next != ""; {
			item, _ := c.Item(next)
			next = item.Next
		}
	}
}

func walk(id string, children map[string][]string) {
	fmt.Println(c.Item(id))
	for _, child := range children[id] { // want `each pass`
		walk(child, children)
	}
}

var handler = func(ids []string) {
	for _, id := range ids { // want `each pass`
		fmt.Println(c.Item(id))
	}
}

func silenced(ids []string) {
	//waitcheck:ok the server takes one request at a time
	for _, id := range ids {
		fmt.Println(c.Item(id))
	}
	for _, id := range ids { //waitcheck:ok as above
		fmt.Println(c.Item(id))
	}
}

func tidiesUp(ids []string) {
	for _, id := range ids { // want `an HTTP request`
		item, err := c.Item(id)
		if err != nil {
			c.Remove(id)
			continue
		}
		fmt.Println(item)
	}
}

func failsByName(ids []string) (sizes []int, err error) {
	for _, id := range ids { // want `an HTTP request`
		item, _ := c.Item(id)
		if item.ID == "" {
			err = fmt.Errorf("no item %s", id)
			return
		}
		sizes = append(sizes, item.Size)
	}
	return
}
