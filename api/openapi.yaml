openapi: 3.0.3
info:
  title: Task Center
  version: "1"
  license: {name: MIT}
  description: |
    Launch, watch and command imports, exports and processes.

    A user sees only their own tasks, in their tenant and company; anything else is 404.
    Role `tasks:admin` sees and commands every task of its tenant. Role `tasks:operator`
    opens the control routes and asynqmon.

    Texts come in the language of `?lang=`, which every route accepts, or else of the
    token's locale, or else of `Accept-Language`. Errors are RFC 9457 problems. Every
    response has an `X-Request-Id`; a request may bring its own, and a W3C `traceparent`.
    Clients must ignore fields that they do not know.

    A client that shows a user can add `?as_user=` with the `key` of that user, from
    `GET /session`, to any other request. If the credential is another user's, nothing is
    done and the answer is 409 `user_changed`.
servers:
  - url: /api/v1
security:
  - bearer: []
  - session: []
paths:
  /:
    get:
      operationId: getInfo
      summary: Availability and version
      security: []
      responses:
        "200":
          description: The center is up.
          content: {application/json: {schema: {$ref: "#/components/schemas/Info"}}}
        default: {$ref: "#/components/responses/Problem"}
  /openapi.yaml:
    get:
      operationId: getOpenAPI
      summary: This document
      security: []
      responses:
        "200":
          description: The OpenAPI description.
          content: {application/yaml: {}}
        default: {$ref: "#/components/responses/Problem"}
  /session:
    get:
      operationId: getSession
      summary: Who is signed in
      description: With no credential, or a cookie that has ended, `user` is null. A bad bearer token is 401.
      security: [{}, {bearer: []}, {session: []}]
      responses:
        "200": {$ref: "#/components/responses/Session"}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: createSession
      summary: Exchange a bearer token for a cookie that ends with it
      security: [{bearer: []}]
      responses:
        "200": {$ref: "#/components/responses/Session"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteSession
      summary: Sign out
      security: [{}, {session: []}]
      responses:
        "204":
          description: The cookie no longer works, and its event streams end.
          headers:
            Location:
              description: After an OIDC sign-in, the provider's page that ends its own session, if it has one. Send the browser there.
              schema: {type: string}
        default: {$ref: "#/components/responses/Problem"}
  /definitions:
    get:
      operationId: listDefinitions
      summary: What this user may launch
      responses:
        "200":
          description: Ordered by service and name.
          content:
            application/json:
              schema:
                type: object
                required: [items]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Definition"}}
        default: {$ref: "#/components/responses/Problem"}
  /definitions/{service}/{name}/template:
    get:
      operationId: getTemplate
      summary: An empty file to fill in, for an import
      parameters:
        - {name: service, in: path, required: true, schema: {type: string}}
        - {name: name, in: path, required: true, schema: {type: string}}
        - {name: format, in: query, schema: {type: string, enum: [csv, xlsx], default: csv}}
        - {name: locale, in: query, description: "The language of the header and the kind of CSV. It defaults to the token's.", schema: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/File"}
        default: {$ref: "#/components/responses/Problem"}
  /uploads:
    post:
      operationId: createUpload
      summary: Store a file for an import
      description: The body is the file itself, not a form. A body that is cut off stores nothing.
      parameters:
        - {name: filename, in: query, schema: {type: string}}
        - name: Content-Digest
          in: header
          description: An optional `sha-256=:base64:` that the body must match.
          schema: {type: string}
      requestBody:
        required: true
        content: {"*/*": {schema: {type: string, format: binary}}}
      responses:
        "201":
          description: Stored.
          content: {application/json: {schema: {$ref: "#/components/schemas/Upload"}}}
        default: {$ref: "#/components/responses/Problem"}
  /uploads/{id}:
    delete:
      operationId: deleteUpload
      summary: Discard an upload that no task uses
      parameters: [{$ref: "#/components/parameters/ID"}]
      responses:
        "204": {description: Discarded.}
        default: {$ref: "#/components/responses/Problem"}
  /uploads/{id}/preview:
    post:
      operationId: previewUpload
      summary: The first rows, as an import would read them
      description: |
        A fault that options can cure is a 200 with `problem`; any other is a 422.
        What this user last chose for the same definition and kind of file fills in the options
        that the request leaves out, and is shown in `remembered`. An encoding, a decimal mark or
        a date order is filled in only where this file would be refused for lack of one.
      parameters: [{$ref: "#/components/parameters/ID"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [service, definition]
              properties:
                service: {type: string}
                definition: {type: string}
                options: {$ref: "#/components/schemas/Options"}
                rows: {type: integer, minimum: 1, maximum: 100, default: 20}
                ignore_remembered: {type: boolean, default: false}
                corrects: {type: string, description: "The task that the file corrects, so that it is checked as that launch would be."}
                partial:
                  type: boolean
                  default: false
                  description: Read only the first 1,000 rows, to show them while a preview of the whole file runs. It does not wait for that one.
      responses:
        "200":
          description: What was learnt of the file.
          content: {application/json: {schema: {$ref: "#/components/schemas/Preview"}}}
        default: {$ref: "#/components/responses/Problem"}
  /tasks:
    post:
      operationId: launchTask
      summary: Launch a task
      description: |
        Waits up to 5 s for the owner's answer. A refusal within that time is a 403, 409
        or 422 and leaves no task; a later one is a FAILED task.
      parameters:
        - name: Idempotency-Key
          in: header
          description: |
            The same request under the same key gives the same task, for 7 days; another
            request is a 422. Two uploads with the same content count as the same.
          schema: {type: string, maxLength: 255}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Launch"}}}
      responses:
        "200":
          description: Small work that has already ended, well or not.
          content: {application/json: {schema: {$ref: "#/components/schemas/Task"}}}
        "202":
          description: Accepted.
          headers:
            Location: {required: true, schema: {type: string}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Task"}}}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: listTasks
      summary: Tasks, newest first
      parameters:
        - {$ref: "#/components/parameters/Scope"}
        - {$ref: "#/components/parameters/Parent"}
        - name: status
          in: query
          explode: false
          schema: {type: array, items: {$ref: "#/components/schemas/Status"}}
        - {name: kind, in: query, schema: {$ref: "#/components/schemas/Kind"}}
        - {name: service, in: query, schema: {type: string}}
        - {name: definition, in: query, schema: {type: string}}
        - {name: subject, in: query, description: An exact match., schema: {type: string}}
        - {name: schedule, in: query, description: The id of the schedule that launched them., schema: {type: string}}
        - name: q
          in: query
          description: Words to find in the title, file name, subject, definition or user's name, whatever their case and accents; or a task's id.
          schema: {type: string, maxLength: 200}
        - {name: from, in: query, description: "Created at or after: RFC 3339, or a date in the user's time zone.", schema: {type: string}}
        - {name: to, in: query, description: "Created before: RFC 3339, or a date, which is included whole.", schema: {type: string}}
        - {name: limit, in: query, description: More than 200 counts as 200., schema: {type: integer, minimum: 1, default: 50}}
        - {$ref: "#/components/parameters/Cursor"}
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [items, next_cursor]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Task"}}
                  next_cursor: {$ref: "#/components/schemas/NextCursor"}
        default: {$ref: "#/components/responses/Problem"}
  /tasks/summary:
    get:
      operationId: getSummary
      summary: Counts of tasks
      parameters: [{$ref: "#/components/parameters/Scope"}, {$ref: "#/components/parameters/Parent"}]
      responses:
        "200":
          description: The counts.
          content: {application/json: {schema: {$ref: "#/components/schemas/Summary"}}}
        default: {$ref: "#/components/responses/Problem"}
  /tasks/{id}:
    parameters: [{$ref: "#/components/parameters/ID"}]
    get:
      operationId: getTask
      summary: One task
      description: |
        An unknown id made in the last few seconds is waited for, up to 5 s. With soft
        ownership on, another user of the tenant gets the status, progress and error alone.
      parameters:
        - name: wait
          in: query
          description: Hold until the task has ended or is paused, such as `30s` or `30`. More than 5 minutes counts as 5.
          schema: {type: string}
      responses:
        "200":
          description: The task, with `followers`.
          content: {application/json: {schema: {$ref: "#/components/schemas/Task"}}}
        default: {$ref: "#/components/responses/Problem"}
    patch:
      operationId: shareTask
      summary: Replace the roles that a task is shared with
      description: |
        A member of one of the roles, in the same tenant and company, can read the task and its children, and
        download their results. For commands, links and the source file they get a 403. Only the definition's own
        roles can be added. A child is shared as its parent is, so for a child this is a 409.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [shared_with]
              properties:
                shared_with: {type: array, items: {type: string}}
      responses:
        "200":
          description: The task.
          content: {application/json: {schema: {$ref: "#/components/schemas/Task"}}}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: dismissTask
      summary: Take an ended task off its user's list
      description: Admins still list it, and it can still be read by id. A task that has not ended, or a child, is a 409.
      responses:
        "204": {description: Dismissed.}
        default: {$ref: "#/components/responses/Problem"}
  /tasks/{id}/logs:
    get:
      operationId: listLogs
      summary: The task's log, oldest first
      parameters: [{$ref: "#/components/parameters/ID"}, {$ref: "#/components/parameters/Limit"}, {$ref: "#/components/parameters/Cursor"}]
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [items, next_cursor]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/LogLine"}}
                  next_cursor: {$ref: "#/components/schemas/NextCursor"}
        default: {$ref: "#/components/responses/Problem"}
  /tasks/{id}/batches:
    get:
      operationId: listBatches
      summary: Committed batches, oldest first
      parameters: [{$ref: "#/components/parameters/ID"}, {$ref: "#/components/parameters/Limit"}, {$ref: "#/components/parameters/Cursor"}]
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [items, next_cursor]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Batch"}}
                  next_cursor: {$ref: "#/components/schemas/NextCursor"}
        default: {$ref: "#/components/responses/Problem"}
  /tasks/{id}/commands:
    get:
      operationId: listCommands
      summary: Commands with who asked and the outcome, oldest first
      parameters: [{$ref: "#/components/parameters/ID"}, {$ref: "#/components/parameters/Limit"}, {$ref: "#/components/parameters/Cursor"}]
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [items, next_cursor]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/CommandRecord"}}
                  next_cursor: {$ref: "#/components/schemas/NextCursor"}
        default: {$ref: "#/components/responses/Problem"}
  /tasks/{id}/errors:
    get:
      operationId: listErrors
      summary: The first 1,000 rejected rows, by row
      parameters:
        - {$ref: "#/components/parameters/ID"}
        - {name: code, in: query, description: Only this code., schema: {type: string}}
        - {name: column, in: query, description: Only this column; empty for errors of a whole row., allowEmptyValue: true, schema: {type: string}}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [items, next_cursor]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/RowError"}}
                  next_cursor: {$ref: "#/components/schemas/NextCursor"}
        default: {$ref: "#/components/responses/Problem"}
  /tasks/{id}/errors/reasons:
    get:
      operationId: listErrorReasons
      summary: The first 1,000 rejected rows, grouped by code and column
      parameters: [{$ref: "#/components/parameters/ID"}]
      responses:
        "200":
          description: The commonest first.
          content:
            application/json:
              schema:
                type: object
                required: [items]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/ErrorReason"}}
        default: {$ref: "#/components/responses/Problem"}
  /tasks/{id}/rejected-rows:
    get:
      operationId: listRejectedRows
      summary: An import's rejected rows with their cells, to be edited
      description: 409 unless the task is `editable`.
      parameters: [{$ref: "#/components/parameters/ID"}]
      responses:
        "200":
          description: All of them, in the order of the file.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/EditableRows"}
        default: {$ref: "#/components/responses/Problem"}
  /tasks/{id}/corrected-file:
    post:
      operationId: createCorrectedFile
      summary: Apply edits to a copy of an import's file, and store that as an upload
      description: Launch it with the options that come back, as the task's correction. 409 unless the task is `editable`.
      parameters: [{$ref: "#/components/parameters/ID"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                edits:
                  type: array
                  description: A rejected row with no edit is copied as it is.
                  items:
                    type: object
                    required: [row]
                    properties:
                      row: {type: integer, format: int64}
                      cells: {type: object, additionalProperties: {type: string}, description: New texts by column.}
                      drop_extra: {type: boolean}
                      leave_out: {type: boolean}
      responses:
        "201":
          description: The upload, and the options that read it as its original was read.
          content:
            application/json:
              schema:
                type: object
                required: [id, name, size, sha256, options]
                properties:
                  id: {type: string}
                  name: {type: string}
                  size: {type: integer, format: int64}
                  sha256: {type: string}
                  options: {$ref: "#/components/schemas/Options"}
        default: {$ref: "#/components/responses/Problem"}
  /tasks/{id}/changes:
    get:
      operationId: listChanges
      summary: The first 1,000 changes of each action, in the order in which they were made
      description: 409 until a moment after the task has ended, and 410 once expired.
      parameters:
        - {$ref: "#/components/parameters/ID"}
        - {name: action, in: query, description: "Only `insert`, `update`, `missing` or `kept`.", allowEmptyValue: true, schema: {type: string}}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [items, next_cursor]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Change"}}
                  next_cursor: {$ref: "#/components/schemas/NextCursor"}
        default: {$ref: "#/components/responses/Problem"}
  /tasks/{id}/changes/file:
    get:
      operationId: getChanges
      summary: All the changes as a spreadsheet, with a line for each changed column
      description: 409 until a moment after the task has ended, and 410 once expired.
      parameters:
        - {$ref: "#/components/parameters/ID"}
        - {name: format, in: query, description: "`csv`, the default, or `xlsx`.", allowEmptyValue: true, schema: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/File"}
        default: {$ref: "#/components/responses/Problem"}
  /tasks/{id}/result:
    get:
      operationId: getResult
      summary: An export's file, an import's rejected rows, or a process's file
      description: 404 where there is none, and 410 once expired.
      security: [{bearer: []}, {session: []}, {ticket: []}]
      parameters: [{$ref: "#/components/parameters/ID"}, {$ref: "#/components/parameters/Range"}]
      responses:
        "200": {$ref: "#/components/responses/File"}
        "206": {$ref: "#/components/responses/File"}
        default: {$ref: "#/components/responses/Problem"}
  /tasks/{id}/source:
    get:
      operationId: getSource
      summary: The file that an import read
      description: 404 where there is none, and 410 once expired.
      security: [{bearer: []}, {session: []}, {ticket: []}]
      parameters: [{$ref: "#/components/parameters/ID"}, {$ref: "#/components/parameters/Range"}]
      responses:
        "200": {$ref: "#/components/responses/File"}
        "206": {$ref: "#/components/responses/File"}
        default: {$ref: "#/components/responses/Problem"}
  /tasks/{id}/result/link:
    post:
      operationId: linkResult
      summary: A link that downloads the result with no other credential, for 5 minutes
      parameters: [{$ref: "#/components/parameters/ID"}]
      responses:
        "200": {$ref: "#/components/responses/DownloadLink"}
        default: {$ref: "#/components/responses/Problem"}
  /tasks/{id}/source/link:
    post:
      operationId: linkSource
      summary: A link that downloads the source with no other credential, for 5 minutes
      parameters: [{$ref: "#/components/parameters/ID"}]
      responses:
        "200": {$ref: "#/components/responses/DownloadLink"}
        default: {$ref: "#/components/responses/Problem"}
  /tasks/{id}/pause:
    post:
      operationId: pauseTask
      summary: Stop at the next checkpoint
      parameters: [{$ref: "#/components/parameters/ID"}]
      responses: &command
        "200":
          description: Applied.
          content: {application/json: {schema: {$ref: "#/components/schemas/Task"}}}
        "202":
          description: Stored; the owner has not applied it within 5 s. `pending_command` shows it.
          content: {application/json: {schema: {$ref: "#/components/schemas/Task"}}}
        default: {$ref: "#/components/responses/Problem"}
  /tasks/{id}/resume:
    post:
      operationId: resumeTask
      summary: Go on with a paused task
      parameters: [{$ref: "#/components/parameters/ID"}]
      responses: *command
  /tasks/{id}/cancel:
    post:
      operationId: cancelTask
      summary: End a task, keeping what it has committed
      parameters: [{$ref: "#/components/parameters/ID"}]
      responses: *command
  /tasks/{id}/retry:
    post:
      operationId: retryTask
      summary: Run a failed task again from its checkpoint
      parameters: [{$ref: "#/components/parameters/ID"}]
      responses: *command
  /events:
    get:
      operationId: streamEvents
      summary: Server-sent events for the caller's tasks
      description: |
        | event | data | meaning |
        |---|---|---|
        | `reset` | `{}` | Read afresh. It comes first, and again after any gap. |
        | `task` | a Task | It changed. Keep the copy with the highest `version`. |
        | `removed` | `{id}` | It left the list: dismissed, or its launch was refused. |
        | `expired` | `{}` | The credential has ended, and so does the stream. |

        A comment line comes every 15 s.
      parameters:
        - {$ref: "#/components/parameters/Scope"}
        - {name: with_shared, in: query, description: Also sends the tasks that are shared with the caller., schema: {type: boolean}}
      responses:
        "200":
          description: The stream.
          content: {text/event-stream: {}}
        default: {$ref: "#/components/responses/Problem"}
  /schedules:
    post:
      operationId: addSchedule
      summary: Repeat an export or a process, as the caller
      description: It is checked as its launch would be. A user can have 100.
      parameters:
        - {name: Idempotency-Key, in: header, description: A repeat under the same key returns the first schedule., schema: {type: string, maxLength: 255}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
                - {$ref: "#/components/schemas/ScheduleChange"}
                - type: object
                  required: [service, definition, cron]
                  properties:
                    service: {type: string}
                    definition: {type: string}
      responses:
        "201":
          description: Made.
          headers:
            Location: {required: true, schema: {type: string}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Schedule"}}}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: listSchedules
      summary: Schedules, newest first
      parameters:
        - {$ref: "#/components/parameters/Scope"}
        - {name: limit, in: query, description: More than 200 counts as 200., schema: {type: integer, minimum: 1, default: 100}}
        - {$ref: "#/components/parameters/Cursor"}
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [items, next_cursor]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Schedule"}}
                  next_cursor: {$ref: "#/components/schemas/NextCursor"}
        default: {$ref: "#/components/responses/Problem"}
  /schedules/{id}:
    parameters: [{$ref: "#/components/parameters/ID"}]
    get:
      operationId: getSchedule
      summary: One schedule
      responses: &schedule
        "200":
          description: The schedule.
          content: {application/json: {schema: {$ref: "#/components/schemas/Schedule"}}}
        default: {$ref: "#/components/responses/Problem"}
    patch:
      operationId: changeSchedule
      summary: Change, pause or resume a schedule
      description: |
        Each field that is given is replaced whole. An admin can set only `paused` on another user's schedule (403),
        and anyone can set only `paused` on a declared one (409).
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ScheduleChange"}}}
      responses: *schedule
    delete:
      operationId: deleteSchedule
      summary: Delete a schedule, and keep its tasks
      description: A declared schedule is a 409.
      responses:
        "204": {description: Deleted.}
        default: {$ref: "#/components/responses/Problem"}
  /schedules/{id}/run:
    post:
      operationId: runSchedule
      summary: Launch a schedule's task now, as the schedule's user
      parameters:
        - {$ref: "#/components/parameters/ID"}
        - {name: Idempotency-Key, in: header, description: A repeat under the same key returns the first task., schema: {type: string, maxLength: 255}}
      responses:
        "200":
          description: The work was small, and has ended.
          content: {application/json: {schema: {$ref: "#/components/schemas/Task"}}}
        "202":
          description: Accepted.
          content: {application/json: {schema: {$ref: "#/components/schemas/Task"}}}
        default: {$ref: "#/components/responses/Problem"}
  /control/reconcile:
    post:
      operationId: reconcile
      summary: Sweep now, and say what was done
      parameters: [{$ref: "#/components/parameters/Service"}]
      responses:
        "200":
          description: What was done.
          content: {application/json: {schema: {$ref: "#/components/schemas/Reconciliation"}}}
        default: {$ref: "#/components/responses/Problem"}
  /control/health:
    get:
      operationId: getHealth
      summary: The health of each service
      parameters: [{$ref: "#/components/parameters/Service"}]
      responses:
        "200":
          description: The report.
          content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}
        default: {$ref: "#/components/responses/Problem"}
  /control/dead-letters:
    get:
      operationId: listDeadLetters
      summary: Events that could not be projected, newest first
      parameters: [{$ref: "#/components/parameters/Service"}, {$ref: "#/components/parameters/Limit"}, {$ref: "#/components/parameters/Cursor"}]
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [items, next_cursor]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/DeadLetter"}}
                  next_cursor: {$ref: "#/components/schemas/NextCursor"}
        default: {$ref: "#/components/responses/Problem"}
  /control/dead-letters/{id}:
    delete:
      operationId: discardDeadLetter
      summary: Discard a dead letter
      parameters: [{$ref: "#/components/parameters/ID"}]
      responses:
        "204": {description: Discarded.}
        default: {$ref: "#/components/responses/Problem"}
  /control/dead-letters/{id}/replay:
    post:
      operationId: replayDeadLetter
      summary: Project a dead letter again
      description: One that fails again stays, and the answer is a 422 with the cause.
      parameters: [{$ref: "#/components/parameters/ID"}]
      responses:
        "204": {description: Projected and removed.}
        default: {$ref: "#/components/responses/Problem"}
  /control/webhooks:
    post:
      operationId: addWebhook
      summary: Register a URL to call when a task ends
      description: There can be 100. Calls are signed as Standard Webhooks says.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/NewWebhook"}}}
      responses:
        "201":
          description: Registered. Only this answer has `secret`.
          content: {application/json: {schema: {$ref: "#/components/schemas/Webhook"}}}
        default: {$ref: "#/components/responses/Problem"}
      callbacks:
        taskEnded:
          "{$request.body#/url}":
            post:
              parameters:
                - {name: webhook-id, in: header, required: true, description: The delivery's id. Every attempt has the same., schema: {type: string}}
                - {name: webhook-timestamp, in: header, required: true, schema: {type: integer}}
                - {name: webhook-signature, in: header, required: true, schema: {type: string}}
              requestBody:
                content: {application/json: {schema: {$ref: "#/components/schemas/WebhookEvent"}}}
              responses:
                2XX: {description: "Delivered. Anything else, or no answer within 15 s, is tried again for three days."}
    get:
      operationId: listWebhooks
      summary: The webhooks, oldest first
      responses:
        "200":
          description: All of them.
          content:
            application/json:
              schema:
                type: object
                required: [items]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Webhook"}}
        default: {$ref: "#/components/responses/Problem"}
  /control/webhooks/{id}:
    delete:
      operationId: deleteWebhook
      summary: Delete a webhook, with its pending deliveries
      parameters: [{$ref: "#/components/parameters/ID"}]
      responses:
        "204": {description: Deleted.}
        default: {$ref: "#/components/responses/Problem"}
  /control/webhooks/{id}/deliveries:
    get:
      operationId: listDeliveries
      summary: A webhook's deliveries, newest first
      parameters:
        - {$ref: "#/components/parameters/ID"}
        - {name: status, in: query, schema: {type: string, enum: [pending, delivered, failed]}}
        - {name: limit, in: query, description: More than 200 counts as 200., schema: {type: integer, minimum: 1, default: 50}}
        - {$ref: "#/components/parameters/Cursor"}
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [items, next_cursor]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Delivery"}}
                  next_cursor: {$ref: "#/components/schemas/NextCursor"}
        default: {$ref: "#/components/responses/Problem"}
  /control/webhooks/{id}/deliveries/{delivery}/retry:
    post:
      operationId: retryDelivery
      summary: Send a delivery again now, whatever became of it
      parameters: [{$ref: "#/components/parameters/ID"}, {name: delivery, in: path, required: true, schema: {type: string}}]
      responses:
        "202":
          description: It is pending again.
          content: {application/json: {schema: {$ref: "#/components/schemas/Delivery"}}}
        default: {$ref: "#/components/responses/Problem"}
  /healthz:
    servers: [{url: /}]
    get:
      operationId: getLiveness
      summary: The process is alive
      security: []
      responses:
        "200":
          description: Alive.
          content: {text/plain: {}}
  /readyz:
    servers: [{url: /}]
    get:
      operationId: getReadiness
      summary: Postgres, Redis and the object store can be written
      security: []
      responses:
        "200":
          description: Ready.
          content: {application/json: {schema: {$ref: "#/components/schemas/Readiness"}}}
        "503":
          description: Not ready.
          content: {application/json: {schema: {$ref: "#/components/schemas/Readiness"}}}
  /auth/login:
    servers: [{url: /}]
    get:
      operationId: startSignIn
      summary: Start the OIDC code flow
      description: 404 where OIDC is off.
      security: []
      parameters:
        - {name: return_to, in: query, description: "A view of the page, starting with `#`, or `admin/queues`.", schema: {type: string}}
      responses:
        "303": {description: "To the provider, or to the page with `#/?sign_in_error=provider_unavailable`."}
        default: {$ref: "#/components/responses/Problem"}
  /auth/callback:
    servers: [{url: /}]
    get:
      operationId: finishSignIn
      summary: Where the provider sends the browser back
      security: []
      responses:
        "303": {description: "To the page, signed in, or with `#/?sign_in_error=` and `expired`, `denied`, `provider_unavailable`, `several_values` or `invalid_token`."}
        default: {$ref: "#/components/responses/Problem"}
  /auth/dev:
    servers: [{url: /}]
    get:
      operationId: devSignIn
      summary: Sign in by link; only under `taskcenter dev`
      security: []
      parameters:
        - {name: token, in: query, required: true, schema: {type: string}}
      responses:
        "303": {description: "To the page, signed in."}
        default: {$ref: "#/components/responses/Problem"}
components:
  securitySchemes:
    bearer: {type: http, scheme: bearer, bearerFormat: JWT}
    session:
      type: apiKey
      in: cookie
      name: taskcenter_session
      description: "A request that is not a GET also needs `X-Requested-With: taskcenter`."
    ticket: {type: apiKey, in: query, name: ticket}
  parameters:
    ID: {name: id, in: path, required: true, schema: {type: string}}
    Cursor: {name: cursor, in: query, description: The `next_cursor` of the page before., schema: {type: string}}
    Limit: {name: limit, in: query, description: "More than 1,000 counts as 1,000.", schema: {type: integer, minimum: 1, default: 1000}}
    Range: {name: Range, in: header, description: One range of bytes., schema: {type: string}}
    Service: {name: service, in: query, description: Only this service., schema: {type: string}}
    Scope:
      name: scope
      in: query
      description: |
        `all` is the whole tenant for an admin, and their own tasks for anyone else. `shared` is the tasks that
        other users have shared with the caller's roles.
      schema: {type: string, enum: [all, own, shared], default: all}
    Parent:
      name: parent
      in: query
      description: "`none` leaves child tasks out. In a list, a task's id selects its children, whatever the scope."
      schema: {type: string}
  responses:
    Problem:
      description: A 4xx or 5xx. A 429 or 503 has `Retry-After`.
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    File:
      description: The file, as an attachment.
      headers:
        Content-Disposition: {required: true, schema: {type: string}}
      content: {"*/*": {}}
    Session:
      description: The session.
      content: {application/json: {schema: {$ref: "#/components/schemas/Session"}}}
    DownloadLink:
      description: The link.
      content:
        application/json:
          schema:
            type: object
            required: [url, expires_at]
            properties:
              url: {type: string, description: "Relative to the center's base URL: `api/v1/tasks/…?ticket=…`."}
              expires_at: {type: string, format: date-time}
  schemas:
    Problem:
      type: object
      required: [type, title, status, detail, code, request_id]
      properties:
        type:
          type: string
          description: >-
            `/problems/` and one of `bad-request`, `unauthorized`, `forbidden`, `not-found`,
            `method-not-allowed`, `timeout`, `conflict`, `gone`, `too-large`, `unsupported-media-type`,
            `range-not-satisfiable`, `invalid`, `too-many-requests`, `internal` and `unavailable`.
        title: {type: string}
        status: {type: integer}
        detail: {type: string, description: "The cause and the fix, for an end user."}
        code: {type: string, description: "Stable, and finer than `type`."}
        request_id: {type: string}
        other_task_id: {type: string, description: "The task that stands in the way, where the caller may see it."}
    NextCursor: {type: string, nullable: true, description: Null on the last page.}
    Info:
      type: object
      required: [name, status, version, oidc, max_file_bytes]
      properties:
        name: {type: string}
        status: {type: string, enum: [ok]}
        version: {type: string}
        oidc: {type: boolean, description: Whether `auth/login` works.}
        max_file_bytes: {type: integer, format: int64}
    Readiness:
      type: object
      required: [ready, checks]
      properties:
        ready: {type: boolean}
        checks: {type: object, additionalProperties: {type: boolean}, description: "`postgres`, `redis` and `blob`."}
        problems: {type: object, additionalProperties: {type: string}, description: The code of the problem behind each failed check.}
    ServerProblem:
      type: object
      required: [code, detail]
      properties:
        code: {type: string, description: "Such as `redis_full`, `redis_denied`, `store_denied`, `no_space` or `postgres_read_only`."}
        detail: {type: string, description: What is wrong and how to fix it.}
    Session:
      type: object
      required: [user, expires_at, sign_in]
      properties:
        user:
          type: object
          nullable: true
          required: [id, name, tenant, company, roles, locale, time_zone, admin, operator]
          properties:
            id: {type: string}
            key: {type: string, description: "Stands for this user in this tenant and company, for `?as_user=`. It is no secret."}
            name: {type: string}
            tenant: {type: string}
            company: {type: string}
            roles: {type: array, items: {type: string}}
            locale: {type: string}
            time_zone: {type: string}
            admin: {type: boolean}
            operator: {type: boolean}
        expires_at: {type: string, format: date-time, nullable: true}
        sign_in: {type: string, nullable: true, description: "`auth/login` where OIDC is on."}
    Kind: {type: string, enum: [IMPORT, EXPORT, PROCESS]}
    Status: {type: string, enum: [PENDING, RUNNING, PAUSED, COMPLETED, COMPLETED_WITH_ERRORS, FAILED, CANCELLED]}
    LinkKind: {type: string, enum: [for_real, repair, correction, undo]}
    Change:
      type: object
      required: [row, action, key, fields]
      properties:
        row: {type: integer, format: int64, nullable: true, description: Null for a record that the file lacks.}
        action: {type: string, description: "`insert`, `update`, `missing`, or `kept` for a record that a sync or an undo had to leave."}
        key: {type: object, additionalProperties: {type: string}}
        fields:
          type: object
          description: The columns that changed. A look-up shows its name, and a sensitive value is masked.
          additionalProperties:
            type: object
            required: [before, after]
            properties:
              before: {type: string, nullable: true}
              after: {type: string, nullable: true}
        reason: {type: string, description: Why the record was kept.}
    Labels:
      type: object
      additionalProperties: {type: string}
      description: Titles of parameters (`mode`), their values (`mode.upsert`), columns and named counts. A name may have none.
    User:
      type: object
      required: [id, name]
      properties:
        id: {type: string}
        name: {type: string}
    Failure:
      type: object
      nullable: true
      required: [code, message]
      properties:
        code: {type: string}
        message: {type: string, description: "It names a file option in backticks, for a client to replace with its own control or flag."}
    FileInfo:
      type: object
      nullable: true
      required: [name, size]
      properties:
        name: {type: string}
        size: {type: integer, format: int64}
    Link:
      type: object
      nullable: true
      description: The earlier import that this one follows.
      required: [task_id, kind]
      properties:
        task_id: {type: string}
        kind: {$ref: "#/components/schemas/LinkKind"}
    Options:
      type: object
      properties:
        format: {type: string, enum: [csv, xlsx], description: "An import tells it from the file's bytes, and counts an ODS as `xlsx`."}
        locale: {type: string, description: Defaults to the user's.}
        encoding: {type: string}
        delimiter: {type: string}
        decimal: {type: string, description: "`.` or `,`."}
        date_order: {type: string, description: "`dmy`, `mdy` or `ymd`."}
        sheet: {type: string}
        header_row: {type: integer, description: Counted from 1; 0 says that there is no header.}
        mapping:
          type: object
          description: By column name, a header of the file, a position counted from 1, or null to leave it unread.
          additionalProperties: {nullable: true}
        strip_apostrophes: {type: boolean, description: "Reads `'text'` as `text`, and `'00725` as `00725`."}
        max_errors: {type: integer, format: int64, description: "Absent means the definition's default, or no limit."}
        dry_run: {type: boolean}
    Column:
      type: object
      required: [name, title, type, required, sensitive, aliases, enum]
      properties:
        name: {type: string}
        title: {type: string}
        type: {type: string, description: "`text`, `integer`, `decimal`, `date`, `timestamp`, `boolean` or `enum`."}
        required: {type: boolean}
        sensitive: {type: boolean}
        aliases: {type: array, items: {type: string}}
        enum: {type: array, items: {type: string}}
        key: {type: boolean, description: "Part of a key that must not repeat in the file."}
        max_length: {type: integer, description: In characters.}
        min: {type: string}
        max: {type: string}
        scale: {type: integer, description: The most digits after the decimal mark.}
    Definition:
      type: object
      required: [service, name, kind, title, labels, params_schema, columns, group_by, pausable, atomic, allows_dry_run, available]
      properties:
        service: {type: string}
        name: {type: string}
        kind: {$ref: "#/components/schemas/Kind"}
        title: {type: string}
        labels: {$ref: "#/components/schemas/Labels"}
        params_schema: {type: object, additionalProperties: true, description: A JSON Schema.}
        columns: {type: array, items: {$ref: "#/components/schemas/Column"}}
        group_by: {type: array, items: {type: string}}
        roles: {type: array, items: {type: string}, description: Who may launch it. Its tasks can be shared with these.}
        pausable: {type: boolean}
        atomic: {type: boolean, description: All rows commit or none.}
        allows_dry_run: {type: boolean}
        whole_file: {type: boolean, description: "It treats a file as the complete list, so it takes no repair, correction or rejected-rows file."}
        max_errors: {type: integer, format: int64, description: "The default of that option, where it has one."}
        available: {type: boolean, description: "False while no worker runs it; a launch then waits for one."}
    Upload:
      type: object
      required: [id, name, size, sha256]
      properties:
        id: {type: string}
        name: {type: string}
        size: {type: integer, format: int64}
        sha256: {type: string, description: In hex.}
    Warning:
      type: object
      description: Something that an import assumed about its file, with an example from it.
      required: [code, option, message]
      properties:
        code: {type: string}
        option: {type: string, description: "The name of the option that changes it, or empty."}
        message: {type: string}
    Preview:
      type: object
      required: [options, remembered, sheets, headers, mapping, notes, warnings, total, rows, problem]
      properties:
        options: {$ref: "#/components/schemas/Options"}
        remembered:
          description: The remembered options that were applied. Send them with the launch, which applies none by itself.
          nullable: true
          allOf: [{$ref: "#/components/schemas/Options"}]
        sheets: {type: array, items: {type: string}}
        headers: {type: array, items: {type: string}, description: "The file's columns, in order."}
        mapping:
          type: object
          description: By column name, its position in `headers`, counted from 1. A column that is not read is absent.
          additionalProperties: {type: integer}
        notes: {type: array, items: {type: string}, description: "How the file is read, such as a column's decimal mark."}
        warnings: {type: array, items: {$ref: "#/components/schemas/Warning"}}
        total: {type: integer, format: int64, description: "The file's data rows; 0 where there is a problem."}
        rows:
          type: array
          items:
            type: object
            required: [row, values, error]
            properties:
              row: {type: integer, format: int64}
              values: {type: object, additionalProperties: {type: string, nullable: true}, description: "By column name, as text."}
              error:
                nullable: true
                allOf: [{$ref: "#/components/schemas/RowError"}]
        problem: {$ref: "#/components/schemas/Failure"}
        partial:
          type: boolean
          description: >-
            Present, and true, where the request had `partial` and the file goes on. `total` is then 0. The rest of the
            file may add warnings or a problem, or change how numbers and dates are read, so launch by the whole preview.
    Launch:
      type: object
      description: |
        `service` and `definition` are required, and for an import `upload_id`, unless there is a `link`.
        A `for_real` or `repair` link takes the file, parameters, subject and options of the earlier
        task, so it comes alone. A `correction` needs a new `upload_id`; it takes the earlier parameters
        and subject unless others are given. The correction of a dry run is a dry run too, unless
        `options.dry_run` is given as false.
      properties:
        service: {type: string}
        definition: {type: string}
        params: {type: object, additionalProperties: true, nullable: true}
        subject: {type: string, maxLength: 255}
        upload_id: {type: string}
        options: {$ref: "#/components/schemas/Options"}
        link: {$ref: "#/components/schemas/Link"}
        shared_with: {type: array, items: {type: string}, description: Roles of the definition whose members may see the task.}
    Task:
      type: object
      required: [id, version, service, definition, kind, title, subject, status, waiting, pending_command, allowed_commands,
        allowed_links, progress, counts, labels, params, options, dry_run, atomic, final_steps, source, link, error, result,
        correction_takes, editable, main_parameter, snoozed, whole_file, followers, warnings,
        changes, result_file, expired, dismissed, created_by, trace_id, request_id, created_at, started_at, finished_at]
      properties:
        id: {type: string}
        version: {type: integer, format: int64, description: Only grows. Discard a copy with a lower one.}
        parent_id: {type: string, nullable: true}
        children:
          type: object
          nullable: true
          additionalProperties: {type: integer}
          description: A parent's children, counted by status. These change while `version` stays the same.
        shared_with: {type: array, items: {type: string}}
        shareable_with: {type: array, items: {type: string}, description: The roles that the caller may share it with.}
        read_only: {type: boolean, description: "The caller can see the task, but not command it or download its source."}
        service: {type: string}
        definition: {type: string}
        kind: {$ref: "#/components/schemas/Kind"}
        title: {type: string}
        subject: {type: string}
        status: {$ref: "#/components/schemas/Status"}
        waiting: {type: boolean, description: "RUNNING, but no worker holds it."}
        pending_command: {type: string, nullable: true, enum: [pause, resume, cancel, retry, null]}
        allowed_commands: {type: array, items: {type: string, enum: [pause, resume, cancel, retry]}}
        allowed_links:
          type: array
          description: The kinds of task that the caller can launch to follow this one.
          items: {$ref: "#/components/schemas/LinkKind"}
        undo_until:
          type: string
          format: date-time
          description: >-
            Until when the caller can undo this import. Absent unless `allowed_links` has `undo`, and in the
            hours between that time and the removal of expired tasks.
        correction_takes:
          type: string
          nullable: true
          enum: [rejected_rows, whole_file, null]
          description: >-
            Where `allowed_links` has `correction`, what its upload must be: the corrected rejected-rows
            file, or all of the original file, since the other rows were not saved.
        editable: {type: boolean, description: "The caller can correct its rejected rows through `rejected-rows` and `corrected-file`."}
        main_parameter: {type: string, description: "The parameter that tells this run from others, such as a period, as a user reads it. It may be empty."}
        warnings: {type: array, items: {$ref: "#/components/schemas/Warning"}, description: Set once an import has checked its file. A sync adds one for missing rows that it left as they are.}
        snoozed:
          type: object
          nullable: true
          description: Set while the task waits because its handler asked to go on later.
          required: [until, reason]
          properties:
            until: {type: string, format: date-time}
            reason: {type: string, description: Empty where the handler gave none.}
        progress:
          type: object
          required: [total, processed, succeeded, rejected, unread, finishing, stage, per_second, eta_seconds]
          properties:
            total: {type: integer, format: int64, description: 0 while unknown.}
            processed: {type: integer, format: int64, description: Always `succeeded + rejected`.}
            succeeded: {type: integer, format: int64}
            rejected: {type: integer, format: int64}
            unread: {type: integer, format: int64, description: "The rows that an ended import never read, and else 0."}
            finishing: {type: boolean, description: "An import has read all its rows and is in its final steps, which have no percentage or speed."}
            stage: {type: string}
            per_second: {type: number, description: 0 while no worker holds the task.}
            eta_seconds: {type: integer, format: int64, nullable: true}
        counts: {type: object, additionalProperties: {type: integer, format: int64}}
        labels: {$ref: "#/components/schemas/Labels"}
        params: {type: object, additionalProperties: true}
        options: {$ref: "#/components/schemas/Options"}
        dry_run: {type: boolean}
        atomic: {type: boolean, description: "All rows commit or none, so a cancel keeps nothing."}
        final_steps: {type: boolean, description: "The import has steps after its rows. Until it completes, its rows may be only staged."}
        whole_file: {type: boolean, description: "As in its definition. Rejected rows get in through a new import of the whole corrected file."}
        source: {$ref: "#/components/schemas/FileInfo"}
        link: {$ref: "#/components/schemas/Link"}
        followers:
          type: array
          description: The tasks that link to this one, oldest first, whoever launched them. Last comes the one that took over its rows, if that links to a relative instead.
          items:
            type: object
            required: [task_id, kind, status, created_at, created_by, visible, dry_run, took_over]
            properties:
              task_id: {type: string}
              kind: {$ref: "#/components/schemas/LinkKind"}
              status: {$ref: "#/components/schemas/Status"}
              created_at: {type: string, format: date-time}
              created_by: {$ref: "#/components/schemas/User"}
              visible: {type: boolean, description: Whether the caller may open that task.}
              dry_run: {type: boolean}
              took_over: {type: boolean, description: "It has saved rows of this task's file, or is about to, so this task offers no further link or retry."}
        error: {$ref: "#/components/schemas/Failure"}
        result: {nullable: true, description: The JSON that a process returned.}
        result_file: {$ref: "#/components/schemas/FileInfo"}
        changes:
          type: object
          nullable: true
          description: What the task has recorded, if anything.
          required: [actions, columns]
          properties:
            actions: {type: object, description: The number of changes of each action., additionalProperties: {type: integer, format: int64}}
            columns: {type: object, description: "For each column, the number of updates that changed it.", additionalProperties: {type: integer, format: int64}}
        expired: {type: boolean, description: Its files are gone and it takes no commands.}
        dismissed: {type: boolean, description: Its user has taken it off their list.}
        created_by: {$ref: "#/components/schemas/User"}
        schedule_id: {type: string, nullable: true, description: The schedule that launched it.}
        scheduled_for: {type: string, format: date-time, nullable: true, description: The due time that it was launched for.}
        trace_id: {type: string}
        request_id: {type: string}
        created_at: {type: string, format: date-time}
        started_at: {type: string, format: date-time, nullable: true}
        finished_at: {type: string, format: date-time, nullable: true}
    Summary:
      type: object
      required: [active, completed, failed, cancelled]
      properties:
        active: {type: integer, description: "PENDING, RUNNING and PAUSED."}
        completed: {type: integer, description: With or without errors.}
        failed: {type: integer}
        cancelled: {type: integer}
    LogLine:
      type: object
      required: [at, level, message]
      properties:
        at: {type: string, format: date-time}
        level: {type: string, description: "`debug`, `info`, `warn` or `error`."}
        message: {type: string}
        status:
          description: Set on the line that records a change of state.
          allOf: [{$ref: "#/components/schemas/Status"}]
        stage: {type: boolean, description: Set on the line that records the start of a stage. Its message is the stage's name.}
    Batch:
      type: object
      required: [range, first_row, last_row, succeeded, rejected, millis, at]
      properties:
        range: {type: integer, description: 0 unless the import is parallel.}
        first_row: {type: integer, format: int64}
        last_row: {type: integer, format: int64}
        succeeded: {type: integer, format: int64}
        rejected: {type: integer, format: int64}
        millis: {type: integer, format: int64}
        at: {type: string, format: date-time}
    CommandRecord:
      type: object
      required: [id, command, by, requested_at, answered_at, outcome, refusal]
      properties:
        id: {type: string}
        command: {type: string, enum: [launch, pause, resume, cancel, retry]}
        by: {$ref: "#/components/schemas/User"}
        requested_at: {type: string, format: date-time}
        answered_at: {type: string, format: date-time, nullable: true}
        outcome: {type: string, enum: [pending, applied, refused]}
        refusal: {$ref: "#/components/schemas/Failure"}
    RowError:
      type: object
      required: [row, column, value, code, message]
      properties:
        row: {type: integer, format: int64, description: The number that a spreadsheet shows.}
        column: {type: string}
        value: {type: string}
        code: {type: string}
        message: {type: string}
        suggestions: {type: array, items: {type: string}}
        also:
          type: array
          description: The row's other bad cells, where it has any.
          items: {$ref: "#/components/schemas/CellError"}
    CellError:
      type: object
      required: [column, value, code, message]
      properties:
        column: {type: string}
        value: {type: string}
        code: {type: string}
        message: {type: string}
        suggestions: {type: array, items: {type: string}, description: Values that may have been meant.}
    EditableRows:
      type: object
      required: [takes, allows_dry_run, columns, rows]
      properties:
        takes: {type: string, enum: [rejected_rows, whole_file], description: What the corrected file will hold.}
        allows_dry_run: {type: boolean}
        columns:
          type: array
          description: Those that are read from the file.
          items:
            type: object
            required: [name, title, type, sensitive, enum, enum_labels, convention]
            properties:
              name: {type: string}
              title: {type: string}
              type: {type: string}
              sensitive: {type: boolean}
              enum: {type: array, items: {type: string}}
              enum_labels: {type: array, items: {type: string}, description: One for each of `enum`.}
              convention: {type: string, description: "The decimal mark or date order that an edit is read with, or empty."}
        rows:
          type: array
          items:
            type: object
            required: [row, group, cells, extra, errors]
            properties:
              row: {type: integer, format: int64}
              group: {type: integer, format: int64, description: "The first row of its group, or 0."}
              cells: {type: object, additionalProperties: {type: string, nullable: true}, description: A sensitive value is null.}
              extra: {type: array, items: {type: string, nullable: true}, description: The cells past the header's last column.}
              errors: {type: array, items: {$ref: "#/components/schemas/CellError"}}
    ErrorReason:
      type: object
      required: [code, column, count, message, examples]
      properties:
        code: {type: string}
        column: {type: string}
        count: {type: integer}
        message: {type: string, description: That of the first row.}
        examples: {type: array, description: The first five., items: {$ref: "#/components/schemas/RowError"}}
    Reconciliation:
      type: object
      required: [events_relayed, commands_published, services]
      properties:
        events_relayed: {type: integer, description: Unsent events that the center published for owners in its own database.}
        commands_published: {type: integer}
        services:
          type: array
          items:
            type: object
            required: [service, answered, leases_recovered, tasks_redispatched, events_published, tasks_expired]
            properties:
              service: {type: string}
              answered: {type: boolean, description: False where no worker answered within 5 s.}
              leases_recovered: {type: integer}
              tasks_redispatched: {type: integer}
              events_published: {type: integer}
              tasks_expired: {type: integer}
              tasks_corrected: {type: integer, description: Outdated tasks that the service has now sent again.}
    Health:
      type: object
      required: [redis, event_stream_lag, services]
      properties:
        redis: {type: boolean, description: "False while Redis does not answer; workers and lags are then unknown."}
        event_stream_lag: {type: integer, description: Entries that no center has projected yet.}
        problems: {type: array, items: {$ref: "#/components/schemas/ServerProblem"}, description: What keeps this replica from being ready.}
        schedules:
          type: object
          required: [active, paused, overdue, oldest_due_seconds]
          properties:
            active: {type: integer}
            paused: {type: integer}
            overdue: {type: integer, description: Schedules that have been due for over a minute.}
            oldest_due_seconds: {type: number}
        webhooks:
          type: object
          required: [registered, pending, failed, oldest_pending_seconds]
          properties:
            registered: {type: integer}
            pending: {type: integer, description: Deliveries that are still being tried.}
            failed: {type: integer, description: Deliveries that were given up.}
            oldest_pending_seconds: {type: number}
        services:
          type: array
          items:
            type: object
            required: [service, status, workers, tasks, stranded, stalled, backlog, outbox_events, oldest_unsent_event_seconds,
              stream_lag, unanswered_commands, oldest_unanswered_command_seconds, dead_letters]
            properties:
              service: {type: string}
              status:
                type: string
                enum: [ok, degraded, down]
                description: >-
                  `down`: no worker reaches the service's database. `degraded`: stranded or stalled tasks, failing cleanups,
                  dead letters, or an event or a command that has waited over a minute.
              workers:
                type: array
                items:
                  type: object
                  required: [id, started_at, concurrency, running, database]
                  properties:
                    id: {type: string}
                    started_at: {type: string, format: date-time}
                    concurrency: {type: integer}
                    running: {type: integer}
                    database: {type: boolean, description: Whether it reaches its database.}
              tasks: {type: object, additionalProperties: {type: integer}, description: By status.}
              stranded: {type: integer, nullable: true, description: "Tasks whose lease has lapsed. Null, like the next four, while the service is down."}
              stalled: {type: integer, nullable: true}
              failing_cleanups: {type: integer, nullable: true, description: "Ended tasks whose OnEnd hook, or the tidying of whose files, has failed and is being tried again."}
              waiting_parents: {type: integer, nullable: true, description: Processes that wait for their children.}
              shared_tasks: {type: integer}
              backlog: {type: integer, nullable: true}
              outbox_events: {type: integer, nullable: true}
              oldest_unsent_event_seconds: {type: number, nullable: true}
              outdated: {type: integer, description: "Tasks that lost an event when it was discarded, and which their service has yet to send again."}
              stream_lag: {type: integer, description: Entries of the service's command stream that no worker has finished.}
              problems: {type: array, items: {$ref: "#/components/schemas/ServerProblem"}, description: "What has lately stopped its tasks: `lock_wait`, `no_space` or `store_denied`. Any makes it `degraded`."}
              unanswered_commands: {type: integer}
              oldest_unanswered_command_seconds: {type: number}
              dead_letters: {type: integer}
    DeadLetter:
      type: object
      required: [id, service, key, error, attempts, payload, size, created_at]
      properties:
        id: {type: string}
        service: {type: string}
        key: {type: string, description: The event's key in its owner's outbox.}
        error: {type: string}
        attempts: {type: integer}
        payload: {type: string, description: The first 2 kB.}
        size: {type: integer}
        created_at: {type: string, format: date-time}
    ScheduleChange:
      type: object
      properties:
        cron: {type: string, description: "Five fields, as in `0 7 * * MON`, or an interval, as in `@every 90m`."}
        time_zone: {type: string, description: "An IANA name. By default the caller's, or else UTC."}
        params: {type: object, additionalProperties: true}
        options: {$ref: "#/components/schemas/Options"}
        subject: {type: string, maxLength: 255}
        shared_with: {type: array, items: {type: string}}
        paused: {type: boolean}
    Schedule:
      type: object
      required: [id, name, declared, service, definition, kind, title, main_parameter, params, options, subject, shared_with, read_only,
        cron, time_zone, next_at, paused, paused_reason, recent, created_by, created_at]
      properties:
        id: {type: string}
        name: {type: string, description: Empty unless it is declared.}
        declared: {type: boolean, description: "It comes from its service's code, and not from a user."}
        service: {type: string}
        definition: {type: string}
        kind: {$ref: "#/components/schemas/Kind"}
        title: {type: string}
        main_parameter: {type: string}
        params: {type: object, additionalProperties: true}
        options: {$ref: "#/components/schemas/Options"}
        subject: {type: string}
        shared_with: {type: array, items: {type: string}}
        read_only: {type: boolean, description: The caller sees it only because it is shared.}
        cron: {type: string}
        time_zone: {type: string}
        next_at: {type: string, format: date-time, nullable: true, description: Null while it is paused.}
        paused: {type: boolean}
        paused_reason:
          description: Its code is `requested`, `failures`, `user_away` or `no_more_times`.
          nullable: true
          allOf: [{$ref: "#/components/schemas/Failure"}]
        recent:
          type: array
          description: The last ten due times, newest first. Each has `task_id` and `status`, or else `skipped`.
          items:
            type: object
            required: [scheduled_for, manual, task_id, status, skipped]
            properties:
              scheduled_for: {type: string, format: date-time}
              manual: {type: boolean, description: Somebody asked for this launch.}
              task_id: {type: string, nullable: true}
              status: {nullable: true, allOf: [{$ref: "#/components/schemas/Status"}]}
              skipped:
                description: Its code is `previous_unfinished`, `missed`, `user_away`, `task_gone`, or that of the center's refusal.
                nullable: true
                allOf: [{$ref: "#/components/schemas/Failure"}]
        created_by: {$ref: "#/components/schemas/User"}
        created_at: {type: string, format: date-time}
    NewWebhook:
      type: object
      description: A filter that is empty or left out matches every task.
      required: [url]
      additionalProperties: false
      properties:
        url: {type: string, maxLength: 2000}
        service: {type: string}
        definition: {type: string}
        tenant: {type: string}
        status:
          description: One or more of the four states that a task ends in.
          oneOf: [{$ref: "#/components/schemas/Status"}, {type: array, items: {$ref: "#/components/schemas/Status"}}]
    Webhook:
      type: object
      required: [id, url, service, definition, tenant, status, created_at, pending, failed]
      properties:
        id: {type: string}
        url: {type: string, description: A password in it is masked.}
        service: {type: string}
        definition: {type: string}
        tenant: {type: string}
        status: {type: array, items: {$ref: "#/components/schemas/Status"}}
        secret: {type: string, description: "`whsec_` and a key in base64."}
        created_at: {type: string, format: date-time}
        pending: {type: integer, description: Deliveries that are still being tried.}
        failed: {type: integer, description: Deliveries that were given up.}
    Delivery:
      type: object
      required: [id, task_id, task_status, status, created_at, next_attempt_at, attempts]
      properties:
        id: {type: string, description: Sent as `webhook-id`.}
        task_id: {type: string}
        task_status: {$ref: "#/components/schemas/Status"}
        status: {type: string, enum: [pending, delivered, failed]}
        created_at: {type: string, format: date-time}
        next_attempt_at: {type: string, format: date-time, nullable: true}
        attempts:
          type: array
          description: Oldest first.
          items:
            type: object
            required: [at, status, error, millis]
            properties:
              at: {type: string, format: date-time}
              status: {type: integer, description: "The HTTP status, or 0 if there was no answer."}
              error: {type: string, description: Why there was no answer.}
              millis: {type: integer}
    WebhookEvent:
      type: object
      required: [type, timestamp, tenant, company, data]
      properties:
        type: {type: string, enum: [task.ended]}
        timestamp: {type: string, format: date-time, description: When the task ended.}
        tenant: {type: string}
        company: {type: string}
        data: {$ref: "#/components/schemas/Task"}
