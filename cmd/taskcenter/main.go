// Command taskcenter is the center, a development stack around it, and a
// client of its REST API.
package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	_ "time/tzdata" // Users' time zones must work in an image that has none.

	"github.com/alecthomas/kong"
)

// version is set by the Makefile.
var version string

type commands struct {
	Version kong.VersionFlag `help:"Print the version."`

	Serve   serveCommand   `cmd:"" group:"center" help:"Run the center."`
	Init    initCommand    `cmd:"" group:"center" help:"Print a tables file for the tables of a database."`
	Worker  workerCommand  `cmd:"" group:"center" help:"Run the imports and exports of a tables file."`
	Dev     devCommand     `cmd:"" group:"center" help:"Run the center with your tables file or your service, to try them."`
	Doctor  doctorCommand  `cmd:"" group:"center" help:"Check the settings against the servers, and say what to fix."`
	Migrate migrateCommand `cmd:"" group:"center" help:"Apply the database migrations."`
	Resync  resyncCommand  `cmd:"" group:"center" help:"Bring the center and the owners to agree after a database was restored."`
	Token   tokenCommand   `cmd:"" group:"center" help:"Print a signed token for a user."`

	Definitions definitionsCommand `cmd:"" group:"prepare" help:"List what you may launch, or describe one definition."`
	Template    templateCommand    `cmd:"" group:"prepare" help:"Save an empty file to fill in for an import."`
	Preview     previewCommand     `cmd:"" group:"prepare" help:"Show the first rows of a file as an import would read them."`

	Import        importCommand  `cmd:"" group:"launch" help:"Import a CSV, XLSX or ODS file."`
	ImportForReal forRealCommand `cmd:"" group:"launch" help:"Import the file of a dry run, with its options."`
	Repair        repairCommand  `cmd:"" group:"launch" help:"Try an import's rejected rows again, with any that it never read."`
	Correct       correctCommand `cmd:"" group:"launch" help:"Import a corrected file, linked to the earlier import."`
	Undo          undoCommand    `cmd:"" group:"launch" help:"Reverse an import's changes, except where someone has worked on them since."`
	Export        exportCommand  `cmd:"" group:"launch" help:"Run an export and save its file."`
	Process       runCommand     `cmd:"" group:"launch" name:"run" help:"Run a process."`

	List     listCommand     `cmd:"" group:"watch" help:"List tasks, newest first."`
	Show     showCommand     `cmd:"" group:"watch" help:"Show a task."`
	Logs     logsCommand     `cmd:"" group:"watch" help:"Print a task's log."`
	Errors   errorsCommand   `cmd:"" group:"watch" help:"List an import's first 1,000 rejected rows."`
	Changes  changesCommand  `cmd:"" group:"watch" help:"List what an import changed, or what a dry run would."`
	Download downloadCommand `cmd:"" group:"watch" help:"Save a task's result, or an import's rejected rows."`

	Pause  controlCommand `cmd:"" group:"control" help:"Stop a task at its next checkpoint."`
	Resume controlCommand `cmd:"" group:"control" help:"Go on with a paused task."`
	Cancel controlCommand `cmd:"" group:"control" help:"End a task, keeping what it has committed."`
	Retry  controlCommand `cmd:"" group:"control" help:"Run a failed task again from its checkpoint."`
	Share  shareCommand   `cmd:"" group:"control" help:"Set the roles that can see a task and download its result."`

	Schedules schedulesCommand `cmd:"" group:"automate" help:"Repeat an export or a process at set times."`
	Webhooks  webhooksCommand  `cmd:"" group:"automate" help:"Have a URL called when a task ends. For operators."`
}

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)

	parser := kong.Must(&commands{},
		kong.Name("taskcenter"),
		kong.Description("Imports, exports and long processes that survive any crash."),
		kong.Vars{"version": "taskcenter " + currentVersion(), "url": defaultURL},
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Groups{
			"center": "Run the center:", "prepare": "Prepare a task:", "launch": "Launch a task:",
			"watch": "Watch tasks:", "control": "Command a task:", "automate": "Automate:",
		},
	)
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if err != nil {
		return report(withCode(exitUsage, fmt.Errorf("%w\nAdd --help to see the commands and flags", err)))
	}
	return report(command.Run())
}

func currentVersion() string {
	var installed string
	if build, ok := debug.ReadBuildInfo(); ok {
		installed = build.Main.Version
	}
	return cmp.Or(version, installed, "(devel)")
}
