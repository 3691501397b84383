// Package sqlitetest tests waittest on real SQLite. It is a module of its own
// so that users of waittest neither download nor build SQLite.
package sqlitetest
