package recording

import "cmp"

// A zipkinSpan is a span in Zipkin's JSON, version 2.
type zipkinSpan struct {
	Trace    string         `json:"traceId"`
	ID       string         `json:"id"`
	Parent   string         `json:"parentId"`
	Name     string         `json:"name"`
	Kind     string         `json:"kind"`
	Start    integer        `json:"timestamp"`
	Duration integer        `json:"duration"`
	Local    zipkinEndpoint `json:"localEndpoint"`
	Remote   zipkinEndpoint `json:"remoteEndpoint"`
	Tags     attributes     `json:"tags"`
}

type zipkinEndpoint struct {
	Service string `json:"serviceName"`
}

func (z *zipkinSpan) addTo(set *spanSet) {
	// A line of a log may have these ids too, but has no time in this form.
	if z.Trace == "" || z.ID == "" || z.Start == 0 && z.Local.Service == "" {
		return
	}
	a := z.Tags
	// Zipkin names a database or a host only as the other end of the call.
	role := roleOf(z.Kind)
	if role == client && a.method == "" && isDatabase(z.Remote.Service) {
		a.database = cmp.Or(a.database, z.Remote.Service)
	} else if role == client {
		a.host = cmp.Or(a.host, z.Remote.Service)
	}

	start := z.Start.microseconds()
	s := span{
		trace: z.Trace, id: z.ID, parent: z.Parent,
		start: start, end: start + z.Duration.microseconds(),
		role: role, service: z.Local.Service, call: describe(z.Name, role, a),
	}
	if z.Start == 0 {
		s.end = untimed
	}
	set.add(s)
}

func isDatabase(service string) bool {
	switch service {
	case "mysql", "mariadb", "postgres", "postgresql", "redis", "memcache", "memcached", "mongodb", "cassandra":
		return true
	}
	return false
}
