# Example Prometheus rules. operations.md says what to do for each.
groups:
  - name: taskcenter
    rules:
      - alert: NoWorkers
        expr: max by (service) (taskcenter_service_workers) == 0
        for: 2m
        annotations:
          summary: "{{ $labels.service }} has no live worker"
      - alert: StrandedTasks
        expr: max by (service) (taskcenter_service_stranded_tasks) > 0
        for: 2m
        annotations:
          summary: "{{ $labels.service }} has tasks whose lapsed lease nobody takes over"
      - alert: CleanupsFailing
        expr: max by (service) (taskcenter_service_failing_cleanups) > 0
        for: 15m
        annotations:
          summary: "{{ $labels.service }} has ended tasks whose cleanup keeps failing"
      - alert: StalledTasks
        expr: max by (service) (taskcenter_service_stalled_tasks) > 0
        for: 5m
        annotations:
          summary: "{{ $labels.service }} has tasks that make no progress"
      - alert: EventsNotDelivered
        expr: max by (service) (taskcenter_service_oldest_unsent_event_seconds) > 120
        for: 2m
        annotations:
          summary: "{{ $labels.service }} has events that the center has not stored"
      - alert: CommandsNotAnswered
        expr: max by (service) (taskcenter_service_oldest_unanswered_command_seconds) > 300
        for: 2m
        annotations:
          summary: "{{ $labels.service }} does not answer commands"
      - alert: DeadLetters
        expr: max by (service) (taskcenter_service_dead_letters) > 0
        for: 1m
        annotations:
          summary: "{{ $labels.service }} sent events that cannot be projected"
      - alert: SchedulesOverdue
        expr: max(taskcenter_schedule_oldest_due_seconds) > 300
        for: 2m
        annotations:
          summary: "a schedule has been due for over five minutes"
      - alert: WebhookNotDelivered
        expr: max by (webhook) (taskcenter_webhook_oldest_pending_seconds) > 3600
        for: 5m
        annotations:
          summary: "webhook {{ $labels.webhook }} has had a delivery pending for over an hour"
      - alert: BacklogGrowing
        expr: max by (service) (deriv(taskcenter_service_backlog_tasks[30m])) > 0 and max by (service) (taskcenter_service_backlog_tasks) > 100
        for: 30m
        annotations:
          summary: "{{ $labels.service }} takes in more tasks than it runs"
      - alert: WorkersCrashing
        expr: sum by (service) (increase(taskcenter_worker_takeovers_total[15m])) > 3
        for: 1m
        annotations:
          summary: "{{ $labels.service }} keeps losing workers"
