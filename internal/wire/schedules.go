package wire

import "github.com/taskcenter-go/taskcenter/tasks"

// NoSchedules is Heartbeat.Schedules of a worker that declares none.
const NoSchedules = "none"

// Schedules are those that a service declares. They may name thousands of actors,
// so a heartbeat carries only their digest.
type Schedules struct {
	Versioned
	Items []Schedule `json:"items"`
}

// Schedule is a tasks.Schedule whose actors have been listed.
type Schedule struct {
	Name     string `json:"name"`
	Cron     string `json:"cron"`
	TimeZone string `json:"time_zone,omitempty"`
	Launch   Launch `json:"launch"`
	// Actors is nil, as opposed to empty, while the worker has not been able to list them.
	Actors []tasks.Actor `json:"actors"`
}

// Check asks whether a launch would be accepted, and stores nothing.
type Check struct {
	ReplyID string  `json:"reply_id"`
	Command Command `json:"command"`
}

// CheckReply answers a Check.
type CheckReply struct {
	Versioned
	Refusal *tasks.Refusal `json:"refusal,omitempty"`
}
