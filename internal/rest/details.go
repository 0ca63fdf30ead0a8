package rest

import (
	"time"

	"github.com/taskcenter-go/taskcenter/tasks"
)

type LogLine struct {
	At      time.Time    `json:"at"`
	Level   string       `json:"level"`
	Message string       `json:"message"`
	Status  tasks.Status `json:"status,omitempty"`
	Stage   bool         `json:"stage,omitempty"`
}

type Batch struct {
	Range     int       `json:"range"`
	FirstRow  int64     `json:"first_row"`
	LastRow   int64     `json:"last_row"`
	Succeeded int64     `json:"succeeded"`
	Rejected  int64     `json:"rejected"`
	Millis    int64     `json:"millis"`
	At        time.Time `json:"at"`
}

// RowError is a rejected row: its first bad cell, and in Also the others.
type RowError struct {
	Row int64 `json:"row"`
	CellError
	Also []CellError `json:"also,omitempty"`
}

type CellError struct {
	Column  string `json:"column"`
	Value   string `json:"value"`
	Code    string `json:"code"`
	Message string `json:"message"`

	Suggestions []string `json:"suggestions,omitempty"`
}

// Reason groups the rejected rows that have the same code and column.
type Reason struct {
	Code     string     `json:"code"`
	Column   string     `json:"column"`
	Count    int        `json:"count"`
	Message  string     `json:"message"`
	Examples []RowError `json:"examples"`
}

type Command struct {
	ID          string        `json:"id"`
	Command     tasks.Command `json:"command"`
	By          User          `json:"by"`
	RequestedAt time.Time     `json:"requested_at"`
	AnsweredAt  *time.Time    `json:"answered_at"`
	Outcome     string        `json:"outcome"`
	Refusal     *Failure      `json:"refusal"`
}
