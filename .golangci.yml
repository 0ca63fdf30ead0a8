version: "2"

linters:
  default: standard
  enable:
    - asasalint
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - exptostd
    - fatcontext
    - gocheckcompilerdirectives
    - gocritic
    - gosec
    - intrange
    - makezero
    - mirror
    - modernize
    - nilnesserr
    - noctx
    - nolintlint
    - nosprintfhostport
    - reassign
    - revive
    - rowserrcheck
    - sloglint
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign

  settings:
    gosec:
      excludes:
        - G104 # errcheck does this
        - G115 # flags every integer conversion
        - G204 # starting programs is what dev and the tests are for
        - G304 # as is opening the files that a user names
        - G404 # math/rand serves jitter and seeded tests
    nolintlint:
      require-explanation: true
      require-specific: true
    usetesting:
      context-background: false # cleanups run after the test's context has ended

    # The layout of docs/architecture.md. Go itself forbids the imports that would
    # make a cycle. In lax mode an import passes unless its longest match is denied.
    depguard:
      rules:
        public-types:
          list-mode: lax
          files: ["${base-path}/{tasks,db,internal/seam,internal/changes}/**", "!$test"]
          allow:
            - github.com/taskcenter-go/taskcenter/internal/changes
            - github.com/taskcenter-go/taskcenter/internal/seam
          deny:
            - { pkg: github.com/taskcenter-go/taskcenter/, desc: these are below everything else }
            - { pkg: github.com/redis, desc: owners write against no queue or HTTP type }
            - { pkg: github.com/hibiken, desc: owners write against no queue or HTTP type }
            - { pkg: github.com/gofiber, desc: owners write against no queue or HTTP type }
        shared:
          list-mode: lax
          files: ["${base-path}/internal/**", "!${base-path}/internal/{owner,center,test}/**", "!$test"]
          deny:
            - { pkg: github.com/taskcenter-go/taskcenter/internal/owner, desc: shared code knows neither side }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/center, desc: shared code knows neither side }
            - { pkg: github.com/taskcenter-go/taskcenter/worker, desc: shared code knows neither side }
            - { pkg: github.com/taskcenter-go/taskcenter/api, desc: shared code knows neither side }
            - { pkg: github.com/taskcenter-go/taskcenter/dashboard, desc: shared code knows neither side }
        center:
          list-mode: lax
          files: ["${base-path}/{api,dashboard,internal/center}/**", "!$test"]
          deny:
            - { pkg: github.com/taskcenter-go/taskcenter/internal/owner, desc: the center holds no code of an owner }
            - { pkg: github.com/taskcenter-go/taskcenter/worker, desc: the center holds no code of an owner }
        owner:
          list-mode: lax
          files: ["${base-path}/{worker,internal/owner}/**", "!$test"]
          deny:
            - { pkg: github.com/taskcenter-go/taskcenter/internal/center, desc: an owner holds no code of the center }
            - { pkg: github.com/taskcenter-go/taskcenter/api, desc: an owner holds no code of the center }
            - { pkg: github.com/taskcenter-go/taskcenter/dashboard, desc: an owner holds no code of the center }
            - { pkg: github.com/gofiber, desc: owners link no HTTP framework or UI }
            - { pkg: github.com/valyala/fasthttp, desc: owners link no HTTP framework or UI }
            - { pkg: github.com/hibiken/asynqmon, desc: owners link no HTTP framework or UI }
        below-the-engine:
          list-mode: lax
          files: ["${base-path}/internal/owner/**", "!${base-path}/internal/owner/engine/**", "!$test"]
          deny:
            - { pkg: github.com/taskcenter-go/taskcenter/internal/owner/engine, desc: only the worker and the client use the engine }
        owner-base:
          list-mode: lax
          files: ["${base-path}/internal/owner/{txn,runs,files,registry,lifecycle,telemetry,errs,supervise,store}/**", "!$test"]
          deny:
            - { pkg: github.com/taskcenter-go/taskcenter/internal/owner/launch, desc: the base is below the kinds of task }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/owner/importer, desc: the base is below the kinds of task }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/owner/exporter, desc: the base is below the kinds of task }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/owner/table, desc: the base is below the kinds of task }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/owner/dispatch, desc: the base is below the kinds of task }
        no-redis:
          list-mode: lax
          files: ["${base-path}/internal/owner/**", "!${base-path}/internal/owner/dispatch/**", "!$test"]
          deny:
            - { pkg: github.com/redis, desc: of the owner only dispatch uses Redis }
            - { pkg: github.com/hibiken, desc: of the owner only dispatch uses Redis }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/bus, desc: of the owner only dispatch uses Redis }
        lifecycle:
          list-mode: lax
          files: ["${base-path}/internal/owner/lifecycle/**", "!$test"]
          deny:
            - { pkg: github.com/jackc, desc: the state rules run no query }
            - { pkg: database/sql, desc: the state rules run no query }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/postgres, desc: the state rules run no query }
        examples:
          list-mode: lax
          files: ["${base-path}/examples/**", "!$test"]
          deny:
            - { pkg: github.com/taskcenter-go/taskcenter/internal, desc: an example uses only what any owner can }
        shipped:
          list-mode: lax
          files: ["$all", "!${base-path}/{internal/test,worker/taskstest}/**", "!${base-path}/internal/**/*test/**", "!$test"]
          deny:
            - { pkg: testing, desc: only tests may import this }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/test/, desc: only tests may import this }
            - { pkg: github.com/taskcenter-go/taskcenter/worker/taskstest, desc: only tests may import this }
            - { pkg: net/http/httptest, desc: only tests may import this }
            - { pkg: github.com/johannesboyne/gofakes3, desc: only tests may import this }
            - { pkg: github.com/Shopify/toxiproxy, desc: only tests may import this }
            - { pkg: github.com/chromedp, desc: only tests may import this }
            - { pkg: github.com/oauth2-proxy/mockoidc, desc: only tests may import this }
            - { pkg: go.uber.org/goleak, desc: only tests may import this }
            - { pkg: pgregory.net/rapid, desc: only tests may import this }

  exclusions:
    presets: [std-error-handling]
    paths: [node_modules]
    rules:
      - path: _test\.go
        linters: [gosec, noctx]
      - path: ^(internal|cmd|examples)/
        linters: [revive]
        text: "^exported: .* should have comment"

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/taskcenter-go/taskcenter]
  exclusions:
    paths: [node_modules]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
