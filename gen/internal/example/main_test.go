package main

import "testing"

// The committed output is the generator's golden file; "make generate" rewrites it.
func TestExampleOutputIsCurrent(t *testing.T) {
	if err := run("../../..", true); err != nil {
		t.Error(err)
	}
}
