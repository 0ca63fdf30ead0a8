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
        tasks:
          list-mode: lax
          files: ["${base-path}/{tasks,db,internal/seam}/**", "!$test"]
          allow:
            - github.com/taskcenter-go/taskcenter/internal/seam
            - github.com/taskcenter-go/taskcenter/tasks
          deny:
            - { pkg: github.com/taskcenter-go/taskcenter/, desc: every package may import these }
        shared:
          list-mode: lax
          files: ["${base-path}/internal/**", "!${base-path}/internal/{owner,center,test}/**", "!$test"]
          deny:
            - { pkg: github.com/taskcenter-go/taskcenter/internal/owner, desc: shared packages know neither side }
            - { pkg: github.com/taskcenter-go/taskcenter/internal/center, desc: shared packages know neither side }
        owner:
          list-mode: lax
          files: ["${base-path}/{worker,internal/owner}/**", "!$test"]
          deny:
            - { pkg: github.com/taskcenter-go/taskcenter/internal/center, desc: the two sides talk only through Redis }
            - { pkg: github.com/taskcenter-go/taskcenter/api, desc: owners link no HTTP framework or UI }
        center:
          list-mode: lax
          files: ["${base-path}/internal/center/**", "!$test"]
          deny:
            - { pkg: github.com/taskcenter-go/taskcenter/internal/owner, desc: the two sides talk only through Redis }
            - { pkg: github.com/taskcenter-go/taskcenter/worker, desc: the two sides talk only through Redis }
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
