package transport

import "net/http"

type signer struct{ nonce int }

func (s *signer) RoundTrip(req *http.Request) (*http.Response, error) {
	s.nonce++
	return http.DefaultTransport.RoundTrip(req)
}

func signed(urls []string) {
	c := &http.Client{Transport: new(signer)}
	for _, url := range urls { // want `share signer.nonce, which is written`
		println(c.Get(url))
	}
}

var (
	plain    = &http.Client{Timeout: 1e9}
	setLater = &http.Client{}
)

func init() { setLater.Transport = new(signer) }

func byClient(urls []string) {
	for _, url := range urls { // want `a slot for each answer.$`
		println(plain.Get(url))
	}
	for _, url := range urls { // want `share signer.nonce, which is written`
		println(setLater.Get(url))
	}
}
