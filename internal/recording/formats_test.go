package recording

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

// One request in each format: a page that gets a user, whose server runs a query.
const (
	otlpText = `{"resourceSpans":[
{"resource":{"attributes":[{"key":"service.name","value":{"stringValue":"users"}}]},"scopeSpans":[{"spans":[
 {"traceId":"0A","spanId":"04","parentSpanId":"03","name":"q","kind":"SPAN_KIND_CLIENT",
  "startTimeUnixNano":1030000000,"endTimeUnixNano":1050000000,
  "attributes":[{"key":"db.statement","value":{"stringValue":"SELECT a FROM u WHERE n = 'ann'"}}]},
 {"traceId":"0a","spanId":"03","parentSpanId":"02","name":"GET","kind":2,
  "startTimeUnixNano":"1020000000","endTimeUnixNano":"1060000000",
  "attributes":[{"key":"http.method","value":{"stringValue":"GET"}},
   {"key":"http.route","value":{"stringValue":"/users/:name"}}]}]}]},
{"resource":{"attributes":[{"key":"service.name","value":{"stringValue":"web"}}]},"scopeSpans":[{"spans":[
 {"traceId":"0a","spanId":"02","parentSpanId":"01","name":"GET","kind":3,
  "startTimeUnixNano":"1010000000","endTimeUnixNano":"1070000000",
  "attributes":[{"key":"http.request.method","value":{"stringValue":"GET"}},
   {"key":"list","value":{"arrayValue":{"values":[]}}},
   {"key":"url.full","value":{"stringValue":"http://me:secret@users/users/ann?key=secret"}}]},
 {"traceId":"0a","spanId":"01","name":"page",
  "startTimeUnixNano":"1000000000","endTimeUnixNano":"1100000000"}]}]}]}
`
	jaegerText = `{"data":[{"traceID":"a","spans":[
{"traceID":"a","spanID":"1","operationName":"page","startTime":1000000,"duration":100000,"processID":"p1"},
{"traceID":"a","spanID":"2","operationName":"GET","startTime":1010000,"duration":60000,"processID":"p1",
 "references":[{"refType":"CHILD_OF","traceID":"a","spanID":"1"}],
 "tags":[{"key":"span.kind","value":"client"},{"key":"http.method","value":"GET"},{"key":"error","value":false},
  {"key":"http.url","value":"http://users/users/ann?key=secret"}]},
{"traceID":"a","spanID":"3","operationName":"GET /users/:name","startTime":1020000,"duration":40000,"processID":"p2",
 "references":[{"refType":"CHILD_OF","traceID":"a","spanID":"2"}],
 "tags":[{"key":"span.kind","value":"server"},{"key":"http.method","value":"GET"},
  {"key":"http.url","value":"/users/ann"}]},
{"traceID":"a","spanID":"4","operationName":"SELECT a FROM u WHERE n = 'ann'","startTime":1030000,"duration":20000,
 "references":[{"refType":"CHILD_OF","traceID":"a","spanID":"3"}],"processID":"p2",
 "tags":[{"key":"span.kind","value":"client"}]}],
"processes":{"p1":{"serviceName":"web"},"p2":{"serviceName":"users"}}}],"errors":null}
`
	zipkinText = `[
{"traceId":"a","id":"1","name":"page","timestamp":1000000,"duration":100000,"localEndpoint":{"serviceName":"web"}},
{"traceId":"a","id":"2","parentId":"1","kind":"CLIENT","name":"get","timestamp":1010000,"duration":60000,
 "localEndpoint":{"serviceName":"web"},"remoteEndpoint":{"serviceName":"users"},
 "tags":{"http.method":"GET","http.path":"/users/ann"}},
{"traceId":"a","id":"2","parentId":"1","kind":"SERVER","name":"get","timestamp":1020000,"duration":40000,"shared":true,
 "localEndpoint":{"serviceName":"users"},"tags":{"http.method":"GET","http.route":"/users/:name"}},
{"traceId":"a","id":"4","parentId":"2","kind":"CLIENT","name":"select","timestamp":1030000,"duration":20000,
 "localEndpoint":{"serviceName":"users"},"tags":{"sql.query":"SELECT a FROM u WHERE n = 'ann'"}}]
`
)

// stdoutText is in the form of OpenTelemetry 1.48, or in that of earlier versions.
func stdoutText(earlier bool) string {
	var text strings.Builder
	add := func(id, parent, kind int, name, service string, start, end int, pairs ...string) {
		attribute := func(key, value string) string {
			if earlier {
				return fmt.Sprintf(`{"Key":%q,"Value":{"Type":"STRING","Value":%q}}`, key, value)
			}
			return fmt.Sprintf(`{%q:%q}`, key, value)
		}
		resource := attribute("service.name", service)
		if earlier {
			resource = "[" + resource + "]"
		}
		list := []string{attribute("Value", "of the program's own")}
		for i := 0; i < len(pairs); i += 2 {
			list = append(list, attribute(pairs[i], pairs[i+1]))
		}
		at := func(ms int) string { return time.UnixMilli(int64(ms)).UTC().Format(time.RFC3339Nano) }
		fmt.Fprintf(&text, `{"Name":%q,"SpanContext":{"TraceID":"0a","SpanID":"%016x"},"Parent":{"SpanID":"%016x"},
	"SpanKind":%d,"StartTime":%q,"EndTime":%q,"Attributes":[%s],"Events":null,"Resource":%s}`+"\n",
			name, id, parent, kind, at(start), at(end), strings.Join(list, ","), resource)
	}
	add(4, 3, 3, "q", "users", 1030, 1050, "db.query.text", "SELECT a FROM u WHERE n = $1")
	add(3, 2, 2, "GET", "users", 1020, 1060, "http.method", "GET", "http.route", "GET /users/:name")
	add(2, 1, 3, "GET", "web", 1010, 1070, "http.method", "GET", "url.full", "https://users:443/users/ann")
	add(1, 0, 1, "page", "web", 1000, 1100)
	return text.String()
}

var samples = map[string]string{
	"otlp": otlpText, "jaeger": jaegerText, "zipkin": zipkinText,
	"stdout": stdoutText(false), "earlier stdout": stdoutText(true),
}

const sampleOutline = `web page 100
  GET users/users/:name 10-70
    SELECT a FROM u WHERE n = ? 30-50 query
`

// outline writes requests as indented text, with times in milliseconds.
func outline(r Recording) string {
	var text strings.Builder
	for _, request := range r.Requests {
		fmt.Fprintln(&text, request.Kind, request.Elapsed.Milliseconds())
		depth := []int{0}
		for _, w := range request.Waits {
			depth = append(depth, depth[w.Parent]+1)
			indent := strings.Repeat("  ", depth[w.Parent]+1)
			fmt.Fprintf(&text, "%s%s %d-%d", indent, w.Label, w.Start.Milliseconds(), w.End.Milliseconds())
			if w.Query {
				text.WriteString(" query")
			}
			if w.Unfinished {
				text.WriteString(" unfinished")
			}
			text.WriteString("\n")
		}
	}
	return text.String()
}

func readText(text string) (Recording, error) {
	var r Reader
	err := r.Read("f", strings.NewReader(text))
	return r.Recording(), err
}

func zipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write([]byte(text)) // to memory
	w.Close()
	return b.String()
}

func TestFormatsAsPeopleSaveThem(t *testing.T) {
	const logs = `[INFO] starting {port:80} map{
{"resourceLogs":[{"scopeLogs":[{"logRecords":[{"traceId":"0a","spanId":"02"}]}]}]}
{"level":"info","traceId":"0a","timestamp":"2026-01-02","data":{"name":7},"id":5}
{"Resource":[],"ScopeMetrics":[{"Metrics":[{"Name":"m"}]}]}
`
	jsonNumber := regexp.MustCompile(`":(\d+)`)
	forms := map[string]func(string) string{
		"plain": func(s string) string { return s },
		"gzip":  zipped,
		"BOM":   func(s string) string { return "\ufeff" + s },
		"CRLF":  func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"UTF-16": func(s string) string {
			s, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
			return s
		},
		"twice":          func(s string) string { return s + "\ufeff" + s },
		"two gzips":      func(s string) string { return zipped(s) + zipped(s) },
		"with the rest":  func(s string) string { return s + jaegerText + otlpText },
		"among logs":     func(s string) string { return logs + s + logs },
		"with a prefix":  func(s string) string { return "web-1 | " + s },
		"quoted numbers": func(s string) string { return jsonNumber.ReplaceAllString(s, `":"$1"`) },
		"with fractions": func(s string) string { return jsonNumber.ReplaceAllString(s, `":$1.0`) },
		"padded kinds":   strings.NewReplacer(`"CLIENT"`, `" CLIENT "`, `"server"`, `"server "`).Replace,
		"far from start": func(s string) string { return strings.Repeat(" ", 70_000) + s },
	}
	for format, text := range samples {
		for form, save := range forms {
			if format == "zipkin" && form == "with the rest" {
				continue // its ids are not theirs
			}
			got, err := readText(save(text))
			if diff := cmp.Diff(sampleOutline, outline(got)); diff != "" || err != nil || len(got.Notes) > 0 {
				t.Errorf("%s, %s: %v %q (-want +got):\n%s", format, form, err, got.Notes, diff)
			}
		}
		var r Reader
		err := r.Read("f", iotest.OneByteReader(strings.NewReader(text)))
		if got := outline(r.Recording()); err != nil || got != sampleOutline {
			t.Errorf("%s, a byte at a time: %v\n%s", format, err, got)
		}
	}
}

func TestCutOff(t *testing.T) {
	for format, text := range samples {
		text = strings.TrimRight(text, "]\n")
		found := 0
		for n := range len(text) {
			got, err := readText(text[:n])
			if err != nil {
				continue
			}
			found++
			betweenObjects := format != "otlp" && format != "jaeger" && strings.HasSuffix(strings.TrimSpace(text[:n]), "}")
			if !betweenObjects && !strings.Contains(strings.Join(got.Notes, "\n"), "f: it is cut off") {
				t.Fatalf("%s, cut after %q: notes %q", format, text[max(n-20, 0):n], got.Notes)
			}
		}
		if found < len(text)/2 {
			t.Errorf("%s: only %d of %d cuts gave a span", format, found, len(text))
		}
	}

	whole := zipped(stdoutText(false))
	got, err := readText(whole[:len(whole)-4])
	if err != nil || outline(got) != sampleOutline || len(got.Notes) != 1 {
		t.Errorf("gzip: %v %q\n%s", err, got.Notes, outline(got))
	}
}

func TestLineCutOffBeforeAnother(t *testing.T) {
	got, err := readText(`{"resourceSpans":[{"resou` + "\n" + otlpText)
	if err != nil || outline(got) != sampleOutline || len(got.Notes) != 1 || !strings.Contains(got.Notes[0], "line 1") {
		t.Errorf("%v %q\n%s", err, got.Notes, outline(got))
	}
}

func TestJaegerSpanWithoutAStart(t *testing.T) {
	r, err := readText(strings.Replace(jaegerText, `"startTime":1030000,`, "", 1))
	if err != nil || !r.Damaged || !strings.Contains(strings.Join(r.Notes, "\n"), "1 of the spans are left out") {
		t.Errorf("error %v, Damaged %t, notes %q", err, r.Damaged, r.Notes)
	}
}

func TestBadFiles(t *testing.T) {
	for text, want := range map[string]string{
		"":                            "To record one",
		"BenchmarkA 1 2 ns/op\n":      "To record one",
		`{"resourceMetrics":[]}`:      "To record one",
		`{"name":"package","data":5}`: "To record one",
		"\x1f\x8bno":                  "gzip",
		`{"resourceSpans":[,]}`:       "line 1: the JSON is damaged",
		`[{"traceId":"a","id":"1","timestamp":"soon"}]`: `line 1: the value at "/timestamp"`,
		strings.Replace(otlpText, `"1020000000"`, `"soon"`, 1): `line 7: the value at ` +
			`"/resourceSpans/0/scopeSpans/0/spans/1/startTimeUnixNano"`,
	} {
		if _, err := readText(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func TestPublicRecordings(t *testing.T) {
	for file, want := range map[string]map[string]int{
		"hotrod-serial.otlp.json": {
			"frontend GET /dispatch 1116\n": 1, "GET 0.0.0.0:8083/route ": 10, "GET 0.0.0.0:8081/customer ": 1,
			"GetDriver ": 13, "customer_id=? ": 1, "567 ": 0,
		},
		"crisp-18.jaeger.json": {"S1 O1 0\n": 1, "O9 ": 1},
		"yelp.zipkin.json":     {"routing post /location/update/v4 131\n": 1, "abcdefgh123456": 0},
		"otel-demo.otlp.jsonl": {"1YMWWN1N4O": 0, "OLJCESPC7Z": 0},
	} {
		text, err := os.ReadFile(filepath.Join("../../../shared/traces", file))
		if os.IsNotExist(err) {
			t.Skip("the public recordings are not in ../shared/traces")
		}
		r, err := readText(string(text))
		if err != nil || len(r.Requests) == 0 {
			t.Fatal(file, err)
		}
		checkNesting(t, r)
		for part, count := range want {
			if got := strings.Count(outline(r), part); got != count {
				t.Errorf("%s has %q %d times, want %d", file, part, got, count)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, text := range samples {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r, _ := readText(text)
		checkNesting(t, r)
	})
}
