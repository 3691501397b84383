package inturn

import "example.com/sdk/serial"

func parts(c *serial.Client, names []string) {
	for _, name := range names {
		println(c.System().Part(name))
	}
}
