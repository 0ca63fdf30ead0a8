// Package e2e holds the tests that drive the built programs, as separate
// processes, through the REST API. Each stages one event at an exact point;
// package chaos mixes them at random.
package e2e
