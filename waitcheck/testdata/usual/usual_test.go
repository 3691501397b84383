package usual

func inTest(ids []string) {
	for _, id := range ids {
		c.Item(id)
	}
}
