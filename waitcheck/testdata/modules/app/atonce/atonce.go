package atonce

import "example.com/sdk/resource"

func parts(s *resource.System, names []string) {
	for _, name := range names { // want `each pass`
		println(s.Part(name))
	}
}
