// Command bench measures Task Center beside its peers, on private servers, and
// prints a Markdown table. docs/performance.md gives the method.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
)

type options struct {
	Cases   []string `arg:"" optional:"" enum:"${cases}" help:"Cases to run; all by default: ${cases}."`
	Reps    int      `default:"3" help:"How many times each pair runs."`
	Scale   float64  `default:"1" help:"Factor on the number of rows, tasks and samples. The targets are for 1."`
	Set     []string `sep:"none" placeholder:"NAME=VALUE" help:"Add a variable to the environment of the center and the workers."`
	Profile string   `type:"path" placeholder:"DIR" help:"Write a CPU profile of each run of the center and the workers there."`
}

// Validate is called by kong.
func (o *options) Validate() error {
	switch {
	case o.Reps < 1:
		return errors.New("--reps must be at least 1")
	case !(o.Scale > 0):
		return errors.New("--scale must be above 0")
	case slices.ContainsFunc(o.Set, func(setting string) bool { return !strings.Contains(setting, "=") }):
		return errors.New("--set takes NAME=VALUE")
	}
	return nil
}

// scaled applies the scale to a size, down to a floor.
func (o *options) scaled(size, floor int) int { return max(int(float64(size)*o.Scale), floor) }

// rows is a scaled number of rows, too many to be worked inline.
func (o *options) rows(size int) int { return o.scaled(size, 1000) }

type benchmark struct {
	name string
	run  func(context.Context, *site) ([]finding, error)
}

var benchmarks = []benchmark{
	{"import", benchImport},
	{"waiting", benchWaiting},
	{"upsert", benchUpsert},
	{"rejects", benchRejects},
	{"unreadable", benchUnreadable},
	{"constraint", benchConstraint},
	{"dense", benchDense},
	{"per-row", benchPerRow},
	{"export", benchExport},
	{"growth", benchGrowth},
	{"table-insert", benchTableInsert},
	{"table-upsert", benchTableUpsert},
	{"table-look-ups", benchTableLookUps},
	{"table-rejects", benchTableRejects},
	{"table-undo", benchTableUndo},
	{"table-export", benchTableExport},
	{"table-growth", benchTableGrowth},
	{"xlsx", benchXLSX},
	{"preview", benchPreview},
	{"shapes", benchShapes},
	{"processes", benchProcesses},
	{"children", benchChildren},
	{"schedules", benchSchedules},
	{"webhooks", benchWebhooks},
	{"launch", benchLaunch},
	{"commands", benchCommands},
	{"takeover", benchTakeover},
	{"streams", benchStreams},
	{"idle", benchIdleStreams},
	{"list", benchList},
	{"search", benchSearch},
	{"fairness", benchFairness},
	{"ui", benchUI},
}

func main() {
	var names []string
	for _, b := range benchmarks {
		names = append(names, b.name)
	}
	var o options
	kong.Parse(&o, kong.Name("bench"), kong.Vars{"cases": strings.Join(names, ", ")})
	log.SetFlags(log.Ltime)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, &o)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

// run goes on after a case that fails, so that one run shows all the others.
func run(ctx context.Context, o *options) error {
	r, err := startRig(ctx, o)
	if err != nil {
		return err
	}
	defer r.close()
	conditions, err := r.describe(ctx)
	if err != nil {
		return err
	}
	var findings []finding
	var failures []error
	for _, b := range benchmarks {
		if ctx.Err() != nil || len(o.Cases) > 0 && !slices.Contains(o.Cases, b.name) {
			continue
		}
		log.Print(b.name)
		began := time.Now()
		found, err := r.runCase(ctx, b)
		if err != nil {
			failures = append(failures, fmt.Errorf("case %s failed: %w", b.name, err))
			log.Print("  failed")
			continue
		}
		log.Printf("  done in %.0f s", time.Since(began).Seconds())
		for _, f := range found {
			f.name = b.name
			findings = append(findings, f)
		}
	}
	fmt.Printf("\n%s\n\n%s", conditions, table(findings))
	return errors.Join(append(failures, ctx.Err())...)
}
