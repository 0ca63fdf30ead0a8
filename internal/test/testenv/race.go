//go:build race

package testenv

// raceFlag builds programs as the tests were built. That finds their races too,
// and reuses the packages already compiled.
const raceFlag = "-race=true"
