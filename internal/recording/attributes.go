package recording

import (
	"cmp"
	"math"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// attributes holds those of a span's attributes that say what was called.
type attributes struct {
	kind string // of span, where the format has no field for it

	method, url, host, port, route, path string // of HTTP
	rpcService, rpcMethod, graphQL       string

	database, statement, operation, collection string

	service string // of a resource
}

// field returns the place for an attribute, or nil if it is of no use. Each has
// gone by several names, in OpenTracing, Zipkin and the versions of OpenTelemetry.
func (a *attributes) field(key string) *string {
	switch key {
	case "span.kind":
		return &a.kind
	case "service.name":
		return &a.service
	case "http.request.method", "http.method":
		return &a.method
	case "url.full", "http.url":
		return &a.url
	case "server.address", "net.peer.name", "http.host", "peer.hostname":
		return &a.host
	case "server.port", "net.peer.port":
		return &a.port
	case "http.route", "url.template":
		return &a.route
	case "url.path", "http.target", "http.path", "http.uri":
		return &a.path
	case "rpc.service":
		return &a.rpcService
	case "rpc.method":
		return &a.rpcMethod
	case "graphql.operation.name":
		return &a.graphQL
	case "db.system.name", "db.system", "db.type":
		return &a.database
	case "db.query.text", "db.statement", "sql.query":
		return &a.statement
	case "db.operation.name", "db.operation":
		return &a.operation
	case "db.collection.name", "db.mongodb.collection", "db.sql.table":
		return &a.collection
	}
	return nil
}

func (a *attributes) set(key string, value scalar) {
	if field := a.field(key); field != nil {
		*field = cmp.Or(*field, string(value))
	}
}

// read sets an attribute to the next value of d.
func (a *attributes) read(key string, d *jsontext.Decoder) error {
	if a.field(key) == nil {
		return d.SkipValue()
	}
	var value scalar
	err := value.UnmarshalJSONFrom(d)
	a.set(key, value)
	return err
}

// UnmarshalJSONFrom reads an object that has a member for each attribute.
func (a *attributes) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	return members(d, func(key string) error { return a.read(key, d) })
}

// members calls readValue with each name in an object. It skips any other value.
func members(d *jsontext.Decoder, readValue func(name string) error) error {
	if d.PeekKind() != '{' {
		return d.SkipValue()
	}
	if _, err := d.ReadToken(); err != nil {
		return err
	}
	for {
		name, err := d.ReadToken()
		if err != nil || name.Kind() == '}' {
			return err
		}
		if err := readValue(name.String()); err != nil {
			return err
		}
	}
}

// A scalar is a JSON string or number as text, and empty for any other value.
// Exporters disagree on which to use for a kind, a port or a time.
type scalar string

func (s *scalar) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if kind := d.PeekKind(); kind != '"' && kind != '0' {
		return d.SkipValue()
	}
	token, err := d.ReadToken()
	if err != nil {
		return err
	}
	*s = scalar(token.String())
	return nil
}

// An integer is the whole part of a JSON number, which may be in quotes.
type integer int64

func (n *integer) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	var text scalar
	if err := text.UnmarshalJSONFrom(d); err != nil || text == "" {
		return err
	}
	// A float64 cannot hold a time in nanoseconds exactly, so it comes second.
	if exact, err := strconv.ParseInt(string(text), 10, 64); err == nil {
		*n = integer(exact)
		return nil
	}
	near, err := strconv.ParseFloat(string(text), 64)
	if err != nil || !(math.Abs(near) < math.MaxInt64) {
		return strconv.ErrSyntax
	}
	*n = integer(near)
	return nil
}

func (n integer) microseconds() time.Duration { return time.Duration(n) * time.Microsecond }
