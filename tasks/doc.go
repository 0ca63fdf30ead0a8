// Package tasks is what an owner service writes against: a [Service] made of
// typed [Import], [Export] and [Process] definitions, and the [Run] and [Tx]
// that their handlers receive.
//
// The library owns the loop, the transaction, the checkpoint, progress and
// pausing. A handler's writes through its Tx commit together with the
// checkpoint that covers them, so they happen once through any crash. The
// handler itself may be called again for the same row or step.
//
// Package worker runs a Service; package worker/enqueue launches its tasks.
package tasks
