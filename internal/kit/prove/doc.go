// Package prove runs named scenarios against a loader. It is the harness behind
// "tidemark prove" and package scenarios/check, and imports no driver.
//
// A [Scenario] turns a simulated month into a [Case]: files, and the runs that
// they arrive before. A small model of the law says what tables any case ends
// in. The model must agree with the simulator's truth before a case is used,
// and it goes on answering when a failed case is cut down to a few rows.
package prove
