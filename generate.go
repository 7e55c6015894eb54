// Package tidemark turns a schema manifest into an incremental CSV loader, and
// proves that the loader's table equals a full reload.
//
// This package holds only an example. Start with package gen, which writes a typed
// package per source, and package load, which runs them. Package generated is
// the Go and SQL for the example manifest, tidemark.yaml.
package tidemark

//go:generate go run ./gen/internal/example
