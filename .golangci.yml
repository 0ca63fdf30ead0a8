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

    # The layout of docs/architecture.md: imports point down, never up. In lax
    # mode an import passes unless its longest match is under deny.
    depguard:
      rules:
        seam:
          list-mode: lax
          files: ["${base-path}/internal/seam/**", "!$test"]
          deny:
            - { pkg: github.com/taskcenter-go/taskcenter/, desc: imports point down the layout }
        tasks:
          list-mode: lax
          files: ["${base-path}/tasks/**", "!$test"]
          allow:
            - github.com/taskcenter-go/taskcenter/internal/seam
          deny:
            - { pkg: github.com/taskcenter-go/taskcenter/, desc: imports point down the layout }
            - { pkg: github.com/redis, desc: owners write against no queue or HTTP type }
            - { pkg: github.com/hibiken, desc: owners write against no queue or HTTP type }
            - { pkg: github.com/gofiber, desc: owners write against no queue or HTTP type }
        db:
          list-mode: lax
          files: ["${base-path}/db/**", "!$test"]
          allow:
            - github.com/taskcenter-go/taskcenter/tasks
          deny:
            - { pkg: github.com/taskcenter-go/taskcenter/, desc: imports point down the layout }
        foundations:
          list-mode: lax
          files: ["${base-path}/internal/{sheet,followup,bus,blob,wire,settings,loop,params,pgfast,token,child}/**", "!$test"]
          deny:
            - { pkg: github.com/taskcenter-go/taskcenter/api, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/dashboard, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/worker, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/examples, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/projector, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/control, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/catalog, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/courier, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/live, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/janitor, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/auth, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/gate, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/resync, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/devstack, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/engine, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/runstore, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/centerstore, desc: imports point down the layout }
        stores:
          list-mode: lax
          files: ["${base-path}/internal/{runstore,centerstore}/**", "!$test"]
          deny:
            - { pkg: github.com/taskcenter-go/taskcenter/api, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/dashboard, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/worker, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/examples, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/projector, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/control, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/catalog, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/courier, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/live, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/janitor, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/auth, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/gate, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/resync, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/devstack, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/engine, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/runstore, desc: neither store knows the other }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/centerstore, desc: neither store knows the other }
        engine:
          list-mode: lax
          files: ["${base-path}/internal/engine/**", "!$test"]
          deny:
            - { pkg: github.com/taskcenter-go/taskcenter/api, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/dashboard, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/worker, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/examples, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/projector, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/control, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/catalog, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/courier, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/live, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/janitor, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/auth, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/gate, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/resync, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/devstack, desc: imports point down the layout }
            - { pkg: github.com/redis, desc: the engine knows only Postgres and files }
            - { pkg: github.com/hibiken, desc: the engine knows only Postgres and files }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/bus, desc: the engine knows only Postgres and files }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/centerstore, desc: owners never touch schema center }
        services:
          list-mode: lax
          files: ["${base-path}/internal/{projector,catalog,courier,live,janitor,auth,gate,resync,control,devstack}/**", "!$test"]
          deny:
            - { pkg: github.com/taskcenter-go/taskcenter/api, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/dashboard, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/worker, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/examples, desc: imports point down the layout }
        worker:
          list-mode: lax
          files: ["${base-path}/worker/**", "!$test"]
          deny:
            - { pkg: github.com/taskcenter-go/taskcenter/api, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/dashboard, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/examples, desc: imports point down the layout }
        owner-side:
          list-mode: lax
          files: ["${base-path}/{worker,internal/control,internal/engine}/**", "!$test"]
          deny:
            - { pkg: github.com/gofiber, desc: owners link no HTTP framework or UI }
            - { pkg: github.com/valyala/fasthttp, desc: owners link no HTTP framework or UI }
            - { pkg: github.com/hibiken/asynqmon, desc: owners link no HTTP framework or UI }
        dashboard:
          list-mode: lax
          files: ["${base-path}/dashboard/**", "!$test"]
          deny:
            - { pkg: github.com/taskcenter-go/taskcenter/api, desc: imports point down the layout }
            - { pkg: github.com/taskcenter-go/taskcenter/examples, desc: imports point down the layout }
        api:
          list-mode: lax
          files: ["${base-path}/api/**", "!$test"]
          deny:
            - { pkg: github.com/taskcenter-go/taskcenter/examples, desc: imports point down the layout }
        examples:
          list-mode: lax
          files: ["${base-path}/examples/**", "!$test"]
          deny:
            - { pkg: github.com/taskcenter-go/taskcenter/internal, desc: an example uses only what any owner can }
        shipped:
          list-mode: lax
          files: ["$all", "!${base-path}/{internal/testenv,internal/chaos,internal/bench,worker/taskstest}/**", "!${base-path}/internal/*test/**", "!$test"]
          deny:
            - { pkg: testing, desc: only tests may import this }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/testenv, desc: only tests may import this }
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
