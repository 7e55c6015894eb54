// Package grade judges a table from any pipeline against a simulated month,
// and says why it differs.
//
// A [Table] comes from an export ([ReadFile], [ReadCSV]), from a database
// ([ReadDatabase]) or row by row ([NewTable]). [Judge] compares it with the
// truth, and traces each wrong row to the delivery that should have decided it.
// [Replay] drives a pipeline through the month first.
//
// Values are read here and not by package cell, so that a fault in the loader's
// parsing cannot cancel itself out.
package grade
