package main

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/tasks"
)

type schedulesCommand struct {
	List   listSchedulesCommand  `cmd:"" default:"withargs" help:"List schedules, newest first."`
	Add    addScheduleCommand    `cmd:"" help:"Repeat an export or a process."`
	Show   showScheduleCommand   `cmd:"" help:"Show a schedule, with its last due times."`
	Change changeScheduleCommand `cmd:"" help:"Change a schedule's times, parameters or sharing."`
	Pause  pauseScheduleCommand  `cmd:"" help:"Stop launching a schedule's tasks."`
	Resume pauseScheduleCommand  `cmd:"" help:"Go on with a paused schedule, from now."`
	Start  runScheduleCommand    `cmd:"" name:"run" help:"Launch a schedule's task now."`
	Delete deleteScheduleCommand `cmd:"" help:"Delete a schedule. Its tasks stay."`
}

// scheduleFlags say what a schedule launches, and when.
type scheduleFlags struct {
	Cron     *string  `placeholder:"EXPRESSION" help:"Five fields, as in '0 7 * * MON', or '@every 90m'."`
	TimeZone *string  `placeholder:"ZONE" help:"An IANA name. By default it is your token's."`
	Subject  *string  `help:"What its tasks are about, to find them by."`
	Share    []string `placeholder:"ROLE" help:"Share it and its tasks with these roles. An empty value shares it with none."`

	paramFlags  `embed:""`
	formatFlags `embed:""`
	clientFlags `embed:""`
}

func (f scheduleFlags) change(definition *rest.Definition) (change rest.ScheduleChange, err error) {
	change = rest.ScheduleChange{Cron: f.Cron, TimeZone: f.TimeZone, Subject: f.Subject}
	if f.formatFlags != (formatFlags{}) {
		change.Options = new(f.options())
	}
	if f.Share != nil {
		change.SharedWith = &f.Share
	}
	change.Params, err = f.encode(definition.ParamsSchema)
	return change, err
}

type addScheduleCommand struct {
	Definition    string `arg:"" help:"NAME or SERVICE/NAME."`
	scheduleFlags `embed:""`
}

func (c *addScheduleCommand) Run(ctx context.Context) error {
	return c.with(func(s *session) error {
		definition, err := s.definition(ctx, c.Definition, "")
		if err != nil {
			return err
		}
		change, err := c.change(definition)
		if err != nil {
			return err
		}
		return s.printSchedule(s.AddSchedule(ctx, rest.NewSchedule{Service: definition.Service, Definition: definition.Name, ScheduleChange: change}))
	})
}

type changeScheduleCommand struct {
	Schedule      string `arg:"" help:"The schedule's id."`
	scheduleFlags `embed:""`
}

func (c *changeScheduleCommand) Run(ctx context.Context) error {
	return c.with(func(s *session) error {
		schedule, err := s.Schedule(ctx, c.Schedule)
		if err != nil {
			return err
		}
		definition, err := s.definition(ctx, schedule.Service+"/"+schedule.Definition, "")
		if err != nil {
			return err
		}
		// The API replaces parameters and options whole, and a flag changes only its own.
		if len(c.Param) > 0 && c.Params == "" {
			c.Params = string(schedule.Params)
		}
		change, err := c.change(definition)
		if err != nil {
			return err
		}
		if change.Options != nil {
			if change.Options, err = overlay(schedule.Options, *change.Options); err != nil {
				return err
			}
		}
		return s.printSchedule(s.ChangeSchedule(ctx, c.Schedule, change))
	})
}

// overlay returns base with the options that are set in given.
func overlay(base, given tasks.FileOptions) (*tasks.FileOptions, error) {
	encoded, err := json.Marshal(given)
	if err != nil {
		return nil, err
	}
	return &base, json.Unmarshal(encoded, &base)
}

type scheduleArgument struct {
	Schedule    string `arg:"" help:"The schedule's id."`
	clientFlags `embed:""`
}

type showScheduleCommand struct {
	scheduleArgument `embed:""`
}

func (c *showScheduleCommand) Run(ctx context.Context) error {
	return c.with(func(s *session) error { return s.printSchedule(s.Schedule(ctx, c.Schedule)) })
}

// pauseScheduleCommand is pause or resume, by the name that it is called.
type pauseScheduleCommand struct {
	scheduleArgument `embed:""`
}

func (c *pauseScheduleCommand) Run(ctx context.Context, parsed *kong.Context) error {
	return c.with(func(s *session) error {
		return s.printSchedule(s.ChangeSchedule(ctx, c.Schedule, rest.ScheduleChange{Paused: new(parsed.Selected().Name == "pause")}))
	})
}

type deleteScheduleCommand struct {
	scheduleArgument `embed:""`
}

func (c *deleteScheduleCommand) Run(ctx context.Context) error {
	return c.with(func(s *session) error { return s.DeleteSchedule(ctx, c.Schedule) })
}

type runScheduleCommand struct {
	Schedule    string `arg:"" help:"The schedule's id."`
	launchFlags `embed:""`
}

func (c *runScheduleCommand) Run(ctx context.Context) error {
	return c.with(func(s *session) error {
		task, err := s.RunSchedule(ctx, c.Schedule, c.IdempotencyKey)
		switch {
		case err != nil:
			return err
		case c.NoWait:
			return s.printTask(ctx, stdout, task)
		}
		return s.follow(ctx, task, destination{})
	})
}

type listSchedulesCommand struct {
	Scope       string `enum:"all,own,shared" default:"all" help:"For an admin, own leaves other users' out. shared lists those that are shared with you."`
	clientFlags `embed:""`
}

func (c *listSchedulesCommand) Run(ctx context.Context) error {
	return c.with(func(s *session) error {
		found, err := rest.Collect(s.Schedules(ctx, c.Scope), 0)
		if err != nil {
			return err
		}
		return printItems(s, found, []string{"ID", "DEFINITION", "FOR", "WHEN", "NEXT", "LAST", "BY"}, func(schedule rest.Schedule) []string {
			var last string
			if len(schedule.Recent) > 0 {
				last = clip(outcomeOf(schedule.Recent[0]))
			}
			return []string{
				schedule.ID, schedule.Service + "/" + schedule.Definition, clip(schedule.MainParameter), schedule.Cron + " " + schedule.TimeZone,
				nextText(&schedule), last, clip(userText(schedule.CreatedBy)),
			}
		})
	})
}

func nextText(schedule *rest.Schedule) string {
	if schedule.NextAt == nil {
		return "paused"
	}
	return timeText(*schedule.NextAt)
}

func outcomeOf(due rest.DueTime) string {
	if due.Skipped != nil {
		return "skipped: " + due.Skipped.Message
	}
	return remarks(string(*due.Status), when(due.Manual, "run by hand"))
}

func (s *session) printSchedule(schedule *rest.Schedule, err error) error {
	switch {
	case err != nil:
		return err
	case s.json:
		return stdout.json(schedule)
	}
	next := nextText(schedule)
	if schedule.PausedReason != nil {
		next += ": " + schedule.PausedReason.Message
	}
	rows := [][]string{
		{"Schedule", schedule.ID}, {"Declared as", schedule.Name}, {"Definition", schedule.Service + "/" + schedule.Definition},
		{"Parameters", string(schedule.Params)}, {"Subject", schedule.Subject}, {"Shared with", strings.Join(schedule.SharedWith, ", ")},
		{"Runs as", userText(schedule.CreatedBy)}, {"When", schedule.Cron + " " + schedule.TimeZone}, {"Next", next},
	}
	for _, due := range schedule.Recent {
		rows = append(rows, []string{timeText(due.ScheduledFor), remarks(outcomeOf(due), whenSet(due.TaskID, "task %s"))})
	}
	stdout.table(slices.DeleteFunc(rows, func(row []string) bool { return row[1] == "" }))
	return nil
}
