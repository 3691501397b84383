// Package clienttest tests waittest with real clients of gRPC, Redis and
// PostgreSQL, and holds the recipes of docs/clients.md. It is a module of its
// own so that users of waittest neither download nor build those clients.
//
// The tests that need a server take its URL from WAITBENCH_REDIS or
// WAITBENCH_POSTGRES. Without it they are skipped, or with -need-servers fail.
package clienttest
