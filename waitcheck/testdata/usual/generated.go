// Code generated for a test. DO NOT EDIT.

package usual

func generated(ids []string) {
	for _, id := range ids {
		c.Item(id)
	}
}
