package tasks

import (
	"context"

	"github.com/jackc/pgx/v5/pgxpool"
)

// Schedule launches an export or a process at set times, once for each of its
// actors. The center launches it while a worker that declares it is running, so
// removing it from [Service.Schedules] stops it.
type Schedule struct {
	// Name is lower-case letters, digits, '.', '_' and '-'; unique among the
	// service's schedules. It is what identifies the schedule across deploys.
	Name string
	// Cron is five fields, as in "0 7 * * MON", or an interval, as in "@every 90m".
	Cron string
	// TimeZone is an IANA name. It defaults to each actor's.
	TimeZone string
	// Launch comes from the With method of one of the service's definitions.
	Launch Launch
	// Actors names whom it runs as, for instance one for each tenant. Each worker
	// calls it at its start and then once a minute. After an error, the actors
	// stay as they were. [Service.BeginTx] does not apply to db.
	Actors func(ctx context.Context, db *pgxpool.Pool) ([]Actor, error)
}

// As is a [Schedule.Actors] for a list that never changes.
func As(actors ...Actor) func(context.Context, *pgxpool.Pool) ([]Actor, error) {
	return func(context.Context, *pgxpool.Pool) ([]Actor, error) { return actors, nil }
}
