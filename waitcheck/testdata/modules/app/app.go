package app

import "example.com/sdk"

func unlocked(c *sdk.Client) string {
	return c.GetUnlocked("a") + c.GetUnlocked("b") // want `share c.last, which is written`
}

func locked(c *sdk.Client) string {
	return c.GetLocked("a") + c.GetLocked("b") // want `errgroup.Group.$`
}

func get(c *sdk.Client, url string) string { return sdk.Get(c, url) }

func throughHelpers(c *sdk.Client, urls []string) {
	for _, url := range urls { // want `share c.status, which is written`
		println(get(c, url))
	}
}

func clientOfEach(urls []string) {
	for _, url := range urls { // want `a slot for each answer.$`
		c := new(sdk.Client)
		println(c.GetUnlocked(url))
	}
}

func throughServices(c *sdk.Client) string {
	return c.Users.List() + c.Teams.List() // want `share c.Users.client.last`
}
