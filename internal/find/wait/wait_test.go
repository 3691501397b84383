package wait

import (
	"strings"
	"testing"
)

func TestAccessOf(t *testing.T) {
	for name, want := range map[string]Access{
		"DescribeVolumes": Read, "BatchGetItem": Read, "eth_getBalance": Read, "ContainerList": Read,
		"getHTTPStatus": Read, "rev-parse": Read, "GetStartTime": Read,
		"PutObject": Write, "GetOrCreateUser": Write, "SendMessage": Write, "ReceiveMessage": Write,
		"sendRequest": Unknown, "Post": Unknown, "Invoke": Unknown, "Getaway": Unknown, "": Unknown,
	} {
		if got := AccessOf(name); got != want {
			t.Errorf("AccessOf(%q) = %d, want %d", name, got, want)
		}
	}
}

func TestGiven(t *testing.T) {
	for _, test := range []struct {
		service Service
		texts   string // separated by |
		want    Access
	}{
		{HTTP, "GET", Read},
		{HTTP, "GET|POST", Write},
		{HTTP, "/items/get", Unknown},
		{HTTP, "POST|query Items($n: Int) { items }", Read},
		{HTTP, "POST|mutation{ add }", Write},
		{Database, "\n\t-- name: Item :one\nSELECT * FROM items", Read},
		{Database, "(select 1) union (select 2)", Read},
		{Database, "select updated_at from items", Read},
		{Database, "SELECT * FROM items FOR UPDATE", Write},
		{Database, "WITH gone AS (DELETE FROM items RETURNING id) SELECT * FROM gone", Write},
		{Database, "update", Unknown},
		{RPC, "/shop.Cart/GetCart", Read},
		{RPC, "/shop.List/AddItem", Write},
		{Subprocess, "git|status", Read},
		{Subprocess, "git|fetch", Write},
	} {
		var clues Clues
		for text := range strings.SplitSeq(test.texts, "|") {
			clues |= InText(text)
		}
		if got := (Wait{Service: test.service, Access: Unknown}).Given(clues).Access; got != test.want {
			t.Errorf("service %d given %q has access %d, want %d", test.service, test.texts, got, test.want)
		}
	}
}

func FuzzInText(f *testing.F) {
	for _, text := range []string{"GET", "/* a */ select 1", "query { a }", "/a.B/GetÉtat", "-- \n"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		clues := InText(text)
		if clues.has(sqlRead) && clues.has(sqlWrite) || clues.has(Transaction) {
			t.Errorf("InText(%q) = %b", text, clues)
		}
	})
}
