package usual

import "fmt"

type sizeSource interface{ sizeOfItem(id string) int }

type (
	sizesInMemory map[string]int
	sizesFarAway  struct{}
)

func (m sizesInMemory) sizeOfItem(id string) int { return m[id] }

func (sizesFarAway) sizeOfItem(id string) int {
	item, _ := c.Item(id)
	return item.Size
}

func bytesOf(s sizeSource, id string) int { return s.sizeOfItem(id) }
func bitsOf(s sizeSource, id string) int  { return 8 * bytesOf(s, id) }

func bitsAndOwner(s sizeSource, id string) (int, string) {
	item, _ := c.Item(id)
	return bitsOf(s, item.ID), item.Owner
}

func handsOverValue(near sizesInMemory, far sizesFarAway, either sizeSource, ids []string) {
	for _, id := range ids {
		fmt.Println(bitsOf(near, id))
	}
	for _, id := range ids { // want `each pass`
		fmt.Println(bitsOf(far, id))
	}
	for _, id := range ids { // want `each pass`
		fmt.Println(bitsOf(either, id))
	}
	for _, id := range ids { // want `each pass`
		fmt.Println(bitsAndOwner(near, id))
	}
}
