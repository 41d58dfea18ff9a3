// Package fields sets, changes and unsets every field of every kind, on a real API server and in the simulation.
// The cases are in testdata, and table_test.go says how to write one.
package fields
