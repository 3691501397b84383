package wait

import (
	"slices"
	"strings"
	"unicode"
)

func set(words string) map[string]bool {
	m := make(map[string]bool)
	for word := range strings.FieldsSeq(words) {
		m[word] = true
	}
	return m
}

var (
	readVerbs = set(`get list describe fetch find search query read lookup load count check head stat exists has is
		show view select retrieve download ping probe scan inspect status info resolve version ls cat diff log rev
		blame grep estimate`)
	writeVerbs = set(`create update delete put post set add remove insert upsert save write send patch modify edit
		mutate mutation publish push pull upload apply install uninstall start stop restart kill terminate cancel
		enable disable attach detach register deregister unregister associate disassociate assign grant revoke
		commit rollback merge rebase checkout clone reset init move rename copy drop truncate purge clear prune
		destroy deploy submit notify mark lock unlock acquire release login logout exec execute run build rm mv
		cp mkdir mount unmount import restore sync migrate store del incr expire receive consume ack close open`)
	// plumbing is the words in the names of functions that pass on any request.
	plumbing = set(`request req http rpc raw context ctx json with retry retries call graph ql graphql response
		body command cmd output do api internal and`)
	conveying = set("send post exec execute run")
)

// AccessOf returns what the name of an operation says that it does.
func AccessOf(name string) Access {
	words := wordsOf(name)
	i := slices.IndexFunc(words, func(w string) bool { return readVerbs[w] || writeVerbs[w] })
	if i < 0 {
		return Unknown
	}
	verb, rest := words[i], words[i+1:]
	onlyPlumbing := !slices.ContainsFunc(rest, func(w string) bool { return !plumbing[w] })
	switch {
	case conveying[verb] && onlyPlumbing:
		return Unknown
	case writeVerbs[verb]:
		return Write
	}
	for k := 1; k < len(rest); k++ { // as in GetOrCreate
		if (rest[k-1] == "or" || rest[k-1] == "and") && writeVerbs[rest[k]] {
			return Write
		}
	}
	return Read
}

// FirstWord returns the first word of a name, in lower case.
func FirstWord(name string) string {
	if words := wordsOf(name); len(words) > 0 {
		return words[0]
	}
	return ""
}

// wordsOf splits "getHTTPStatus" or "get-http-status" into words in lower case.
func wordsOf(name string) []string {
	var words []string
	for field := range strings.FieldsFuncSeq(name, func(r rune) bool { return !unicode.IsLetter(r) }) {
		start := 0
		for i := 1; i < len(field); i++ {
			endsAcronym := i+1 < len(field) && !isUpper(field[i+1])
			if isUpper(field[i]) && (!isUpper(field[i-1]) || endsAcronym) {
				words = append(words, strings.ToLower(field[start:i]))
				start = i
			}
		}
		words = append(words, strings.ToLower(field[start:]))
	}
	return words
}

func isUpper(b byte) bool { return 'A' <= b && b <= 'Z' }

// namesProtocol reports whether text names a protocol that sends every operation by POST.
func namesProtocol(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc([]string{"graphql", "jsonrpc", "xmlrpc", "twirp", "soapaction"}, func(p string) bool {
		return strings.Contains(text, p)
	})
}

// namesRPC is namesProtocol for the names of code, which are more loosely abbreviated.
func namesRPC(name string) bool {
	return namesProtocol(name) || slices.ContainsFunc(wordsOf(name), func(w string) bool {
		return w == "rpc" || w == "gql" || w == "soap"
	})
}
