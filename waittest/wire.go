package waittest

import (
	"encoding/binary"
	"regexp"
)

// This file holds the little that a Dialer knows of protocols.

var (
	redisCommand = regexp.MustCompile(`^\*\d+\r\n\$\d+\r\n([A-Za-z._]{1,24})\r\n`)
	httpMethod   = regexp.MustCompile(`^(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS|CONNECT) `)

	postgresMessages = map[byte]string{'Q': "query", 'P': "parse", 'B': "execute", 'p': "authenticate"}
)

const postgresStartup = "startup"

// kindOf names the request that begins with p, or returns "". Of the request's
// own bytes it returns only a command's name, since all else may be a secret.
func kindOf(p []byte) string {
	p = p[:min(len(p), 64)]
	if m := redisCommand.FindSubmatch(p); m != nil {
		return string(m[1])
	}
	if m := httpMethod.FindSubmatch(p); m != nil {
		return string(m[1])
	}
	const postgresVersion, tlsHandshake = 3, 22
	switch {
	case len(p) < 8:
		return ""
	case p[0] == tlsHandshake && p[1] == 3:
		return "TLS handshake"
	case p[0] == 0 && binary.BigEndian.Uint16(p[4:]) == postgresVersion:
		return postgresStartup
	}
	return ""
}

// postgresKind is kindOf for a connection that is known to be PostgreSQL's. On
// any other the first byte may be a length, as it is with MySQL and MongoDB.
func postgresKind(p []byte) string {
	if len(p) < 2 || p[1] != 0 { // the top of a length
		return ""
	}
	return postgresMessages[p[0]]
}

// isTLSAlert reports whether p is the record with which TLS closes, and which
// gets no reply. TLS 1.3 disguises it as data, but its length gives it away.
func isTLSAlert(p []byte) bool {
	const alert, data, header, sealedAlert = 21, 23, 5, 19
	if len(p) < header || p[1] != 3 || int(binary.BigEndian.Uint16(p[3:])) != len(p)-header {
		return false
	}
	return p[0] == alert || p[0] == data && len(p)-header == sealedAlert
}

// These are from RFC 9113.
const (
	http2Preface = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"

	frameHeaderSize = 9
	dataFrame       = 0
	headersFrame    = 1
	resetFrame      = 3
	endStreamFlag   = 1
)

// A frame is the header of a frame of HTTP/2.
type frame struct {
	kind, flags byte
	stream      uint32
}

// isMessage reports whether f is part of a request or a reply, and no housekeeping.
func (f frame) isMessage() bool { return f.kind == dataFrame || f.kind == headersFrame }

func (f frame) endsStream() bool { return f.isMessage() && f.flags&endStreamFlag != 0 }

// A frameScanner finds the frames in one direction of a connection.
type frameScanner struct {
	header  [frameHeaderSize]byte
	filled  int // bytes of header
	skipped int // bytes of the payload
}

// scan takes the next bytes, and calls found for each frame that they complete.
func (s *frameScanner) scan(p []byte, found func(frame)) {
	for len(p) > 0 {
		n := copy(s.header[s.filled:], p)
		s.filled += n
		p = p[n:]
		if s.filled < frameHeaderSize {
			return
		}

		length := int(binary.BigEndian.Uint32(s.header[:]) >> 8)
		n = min(length-s.skipped, len(p))
		s.skipped += n
		p = p[n:]
		if s.skipped < length {
			return
		}

		const reservedBit = 1 << 31
		found(frame{s.header[3], s.header[4], binary.BigEndian.Uint32(s.header[5:]) &^ reservedBit})
		*s = frameScanner{}
	}
}
