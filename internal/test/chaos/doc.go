// Package chaos holds the fault tests. A round runs real workers and centers
// under random commands, breaks them and their servers, and then checks every
// guarantee of docs/guarantees.md.
package chaos
