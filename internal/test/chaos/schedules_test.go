package chaos

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/internal/loop"
	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const (
	dueTimeWrong breach = "a due time is lost or doubled"
	// tickEvery is also the interval of the ledger's own schedule.
	tickEvery = 3 * time.Second
)

var northAdmin = tasks.Actor{Tenant: "north", ID: "root", Roles: []string{tasks.RoleAdmin}}

// A schedule keeps only its last few due times, so a trigger keeps them all.
const recordDueTimes = `
	CREATE TABLE public.due_times (schedule_id text, due timestamptz, task_id text, skipped text, PRIMARY KEY (schedule_id, due, task_id, skipped));
	CREATE FUNCTION public.record_due_times() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
		INSERT INTO public.due_times SELECT NEW.id, (due->>'at')::timestamptz, coalesce(due->>'task_id', ''), coalesce(due->'skipped'->>'code', '')
		FROM json_array_elements(NEW.state->'recent') due ON CONFLICT DO NOTHING;
		RETURN NULL;
	END $$;
	CREATE TRIGGER record_due_times AFTER UPDATE ON center.schedules FOR EACH ROW EXECUTE FUNCTION public.record_due_times()`

// startSchedules adds a user's schedule to the one that the ledger declares.
func (c *cluster) startSchedules() {
	_, err := c.centerDB.Exec(c.t.Context(), recordDueTimes)
	if err == nil {
		_, err = clientOf(c.centers[0], clerks[0]).AddSchedule(c.t.Context(), rest.NewSchedule{
			Service: "ledger", Definition: "tick", ScheduleChange: rest.ScheduleChange{Cron: new("@every " + tickEvery.String())},
		})
	}
	if err != nil {
		c.t.Fatal(err)
	}
}

// stopSchedules pauses both, once each has shown that it outlived the faults.
func (c *checker) stopSchedules(ctx context.Context) {
	client, calmSince := clientOf(c.centers[0], northAdmin), time.Now()
	for paused := 0; paused < 2; {
		if !loop.Sleep(ctx, 200*time.Millisecond, nil) {
			c.add(dueTimeWrong, "only %d schedules went on after the faults", paused)
			return
		}
		all, _ := rest.Collect(client.Schedules(ctx, ""), 0)
		paused = 0
		for _, schedule := range all {
			if schedule.Paused {
				paused++
			} else if schedule.NextAt.After(calmSince) {
				_, _ = client.ChangeSchedule(ctx, schedule.ID, rest.ScheduleChange{Paused: new(true)}) // the next turn sees whether it worked
			}
		}
	}
}

type dueTime struct {
	ScheduleID      string
	At              time.Time
	TaskID, Skipped string
}

// checkSchedules wants each due time accounted for once, and the handler's row for
// each that has a task, and no other.
func (c *checker) checkSchedules() {
	var last dueTime
	for _, due := range query(c, c.centerDB, pgx.RowToStructByPos[dueTime], `SELECT * FROM public.due_times ORDER BY 1, 2`) {
		// A missed time stands for all those up to the next entry.
		gap := due.At.Sub(last.At)
		if due.ScheduleID == last.ScheduleID && gap != tickEvery && (last.Skipped != "missed" || gap == 0 || gap%tickEvery != 0) {
			c.add(dueTimeWrong, "%+v follows %+v", due, last)
		}
		last = due
		want := 0
		switch due.Skipped {
		case "":
			want = 1
			c.work["due times launched"]++
		case "missed", "previous_unfinished":
			c.work["due times skipped: "+due.Skipped]++
		default:
			c.add(dueTimeWrong, "%+v was refused", due)
		}
		rows := query(c, c.ownerDB, pgx.RowTo[int], `SELECT count(*) FROM ledger.ticks WHERE schedule_id = $1 AND due = $2`, due.ScheduleID, due.At)[0]
		if rows != want {
			c.add(dueTimeWrong, "%+v has %d rows", due, rows)
		}
	}
	for _, doubled := range query(c, c.ownerDB, pgx.RowTo[string], `SELECT concat_ws(' ', schedule_id, due) FROM ledger.ticks GROUP BY 1 HAVING count(*) > 1`) {
		c.add(dueTimeWrong, "%s ran twice", doubled)
	}
	if c.work["due times launched"] == 0 {
		c.add(dueTimeWrong, "no schedule launched anything")
	}
}
