// The parts of api/openapi.yaml that the UI reads.

/** @typedef {"IMPORT" | "EXPORT" | "PROCESS"} Kind */
/** @typedef {"PENDING" | "RUNNING" | "PAUSED" | "COMPLETED" | "COMPLETED_WITH_ERRORS" | "FAILED" | "CANCELLED"} Status */
/** @typedef {"pause" | "resume" | "cancel" | "retry"} Command */
/** @typedef {"for_real" | "repair" | "correction" | "undo"} LinkKind */
/** @typedef {{ code: string, message: string }} Failure */
/** @typedef {Failure & { option: string }} Warning */
/** @typedef {{ name: string, size: number }} FileInfo */
/** @typedef {{ id: string, name: string }} Person */
/** @typedef {Person & { key: string, tenant: string, company: string, locale: string, time_zone: string, admin: boolean, operator: boolean }} User */
/** @typedef {{ user: User | null, sign_in: string | null }} Session */
/** @typedef {{ active: number, completed: number, failed: number, cancelled: number }} Summary */

/**
 * @template Item
 * @typedef {{ items: Item[], next_cursor: string | null }} Page
 */

/**
 * @typedef {object} Options
 * @property {string} [format]
 * @property {string} [locale]
 * @property {string} [encoding]
 * @property {string} [delimiter]
 * @property {string} [decimal]
 * @property {string} [date_order]
 * @property {string} [sheet]
 * @property {number} [header_row]
 * @property {Record<string, string | number | null>} [mapping]
 * @property {boolean} [strip_apostrophes]
 * @property {number} [max_errors]
 * @property {boolean} [dry_run]
 */

/**
 * @typedef {{ task_id: string, kind: LinkKind, status: Status, created_at: string, created_by: Person,
 *   visible: boolean, dry_run: boolean, took_over: boolean }} Follower
 */

/**
 * @typedef {object} Task
 * @property {string} id
 * @property {number} version
 * @property {string} service
 * @property {string} definition
 * @property {Kind} kind
 * @property {string} title
 * @property {string} subject
 * @property {Status} status
 * @property {boolean} waiting
 * @property {Command | null} pending_command
 * @property {Command[]} allowed_commands
 * @property {LinkKind[]} allowed_links
 * @property {"rejected_rows" | "whole_file" | null} correction_takes
 * @property {boolean} editable
 * @property {string} main_parameter
 * @property {{ until: string, reason: string } | null} snoozed
 * @property {{ total: number, processed: number, succeeded: number, rejected: number, unread: number,
 *   finishing: boolean, stage: string, per_second: number, eta_seconds: number | null }} progress
 * @property {Record<string, number>} counts
 * @property {Record<string, string>} labels
 * @property {Record<string, unknown>} params
 * @property {Options} options
 * @property {boolean} dry_run
 * @property {boolean} atomic
 * @property {boolean} final_steps
 * @property {boolean} whole_file
 * @property {FileInfo | null} source
 * @property {{ task_id: string, kind: LinkKind } | null} link
 * @property {Follower[]} followers
 * @property {string | null} parent_id
 * @property {Record<Status, number> | null} children
 * @property {string[]} shared_with
 * @property {string[]} shareable_with
 * @property {boolean} read_only
 * @property {Failure | null} error
 * @property {Warning[]} warnings
 * @property {unknown} result
 * @property {FileInfo | null} result_file
 * @property {{ actions: Partial<Record<ChangeAction, number>>, columns: Record<string, number> } | null} changes
 * @property {string} [undo_until]
 * @property {boolean} expired
 * @property {boolean} dismissed
 * @property {Person} created_by
 * @property {string | null} schedule_id
 * @property {string} trace_id
 * @property {string} created_at
 * @property {string | null} started_at
 * @property {string | null} finished_at
 */

/** @typedef {"insert" | "update" | "missing" | "kept"} ChangeAction */
/**
 * @typedef {{ row: number | null, action: ChangeAction, key: Record<string, string>,
 *   fields: Record<string, { before: string | null, after: string | null }>, reason?: string }} Change
 */

/** @typedef {{ name: string, title: string, type: string, required: boolean }} Column */

/**
 * @typedef {object} Definition
 * @property {string} service
 * @property {string} name
 * @property {Kind} kind
 * @property {string} title
 * @property {Record<string, string>} labels
 * @property {import("../launch/schema.js").Schema} params_schema
 * @property {Column[]} columns
 * @property {boolean} atomic
 * @property {boolean} allows_dry_run
 * @property {boolean} whole_file
 * @property {number} [max_errors]
 * @property {boolean} available
 * @property {string[]} roles
 */

/** @typedef {{ scheduled_for: string, manual: boolean, task_id: string | null, status: Status | null, skipped: Failure | null }} DueTime */
/**
 * @typedef {Pick<Task, "id" | "kind" | "title" | "main_parameter" | "subject" | "options" | "shared_with" | "read_only" | "created_by"> & {
 *   declared: boolean, cron: string, time_zone: string, next_at: string | null, paused: boolean, paused_reason: Failure | null, recent: DueTime[] }} Schedule
 */

/** @typedef {FileInfo & { id: string }} Upload */
/** @typedef {{ column: string, value: string, code: string, message: string, suggestions?: string[] }} CellError */
/** @typedef {CellError & { row: number, also?: CellError[] }} RowError */
/** @typedef {{ code: string, column: string, count: number, message: string, examples: RowError[] }} ErrorReason */

/** @typedef {Omit<Column, "required"> & { sensitive: boolean, enum: string[], enum_labels: string[], convention: string }} EditableColumn */
/** @typedef {{ row: number, group: number, cells: Record<string, string | null>, extra: (string | null)[], errors: CellError[] }} EditableRow */
/** @typedef {{ takes: "rejected_rows" | "whole_file", allows_dry_run: boolean, columns: EditableColumn[], rows: EditableRow[] }} EditableRows */
/** @typedef {{ row: number, cells?: Record<string, string>, drop_extra?: boolean, leave_out?: boolean }} RowEdit */

/**
 * @typedef {object} Preview
 * @property {Options} options
 * @property {Options | null} remembered
 * @property {string[]} sheets
 * @property {string[]} headers
 * @property {Record<string, number>} mapping
 * @property {string[]} notes
 * @property {Warning[]} warnings
 * @property {{ row: number, values: Record<string, string | null>, error: RowError | null }[]} rows
 * @property {Failure | null} problem
 * @property {boolean} [partial]
 */

/** @typedef {{ at: string, level: string, message: string, status?: Status, stage?: boolean }} LogLine */
/** @typedef {{ first_row: number, last_row: number, succeeded: number, rejected: number, millis: number, at: string }} Batch */
/**
 * @typedef {{ command: Command | "launch", by: Person, requested_at: string,
 *   outcome: "pending" | "applied" | "refused", refusal: Failure | null }} CommandRecord
 */

/**
 * @typedef {object} ServiceHealth
 * @property {string} service
 * @property {"ok" | "degraded" | "down"} status
 * @property {{ id: string, started_at: string, concurrency: number, running: number, database: boolean }[]} workers
 * @property {Partial<Record<Status, number>>} tasks
 * @property {number | null} stranded
 * @property {number | null} stalled
 * @property {number | null} failing_cleanups
 * @property {number | null} waiting_parents
 * @property {number} shared_tasks
 * @property {number | null} backlog
 * @property {number | null} oldest_unsent_event_seconds
 * @property {number} stream_lag
 * @property {ServerProblem[]} problems
 * @property {number} unanswered_commands
 * @property {number} dead_letters
 * @property {number} outdated
 */
/** @typedef {{ code: string, detail: string }} ServerProblem */
/** @typedef {{ active: number, paused: number, overdue: number, oldest_due_seconds: number }} SchedulesHealth */
/** @typedef {{ registered: number, pending: number, failed: number, oldest_pending_seconds: number }} WebhooksHealth */
/**
 * @typedef {{ redis: boolean, event_stream_lag: number, problems: ServerProblem[], services: ServiceHealth[],
 *   schedules?: SchedulesHealth, webhooks?: WebhooksHealth }} Health
 */
/** @typedef {{ id: string, service: string, error: string, attempts: number, payload: string, created_at: string }} DeadLetter */
/** @typedef {{ id: string, url: string, service: string, definition: string, tenant: string, status: Status[], secret?: string, pending: number, failed: number }} Webhook */
/**
 * @typedef {{ id: string, task_id: string, task_status: Status, status: "pending" | "delivered" | "failed", next_attempt_at: string | null,
 *   attempts: { at: string, status: number, error: string }[] }} Delivery
 */
/**
 * @typedef {{ events_relayed: number, commands_published: number, services: { service: string, answered: boolean,
 *   leases_recovered: number, tasks_redispatched: number, events_published: number, tasks_expired: number, tasks_corrected: number }[] }} Reconciliation
 */

export {};
