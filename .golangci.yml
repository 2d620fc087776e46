version: "2"

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [pullcept]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - intrange
    - makezero
    - modernize
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign
  exclusions:
    presets: [std-error-handling] # Close, Flush, Remove and printing
    rules:
      - { path: _test\.go, linters: [modernize] } # it is mostly about speed
  settings:
    gocritic:
      disabled-checks: [appendAssign, ifElseChain]
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: blank-imports
        - name: context-as-argument
          arguments: [{ allowTypesBefore: "*testing.T,testing.TB" }]
        - name: error-naming
        - name: error-return
        - name: errorf
        - name: exported
          arguments: [disableChecksOnConstants, disableChecksOnMethods, disableStutteringCheck]
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: var-naming
    staticcheck:
      # ST1005: errors are whole sentences for users. The rest repeat revive or are taste.
      checks: [all, -ST1000, -ST1003, -ST1005, -ST1016, -ST1020, -ST1021, -ST1022, -QF1001, -QF1008]
    depguard:
      # Imports point down the table in docs/architecture.md. The lower packages list all
      # of ours that they may import, and the upper ones what they may not. "$" leaves
      # out a package's subfolders. Tests may import any.
      rules:
        main:
          list-mode: lax
          files: ["${base-path}/main.go"]
          deny: &ours [{ pkg: pullcept/, desc: "it is not in this folder's list in .golangci.yml" }]
          allow: [pullcept/internal/cli]
        basics:
          list-mode: lax
          files:
            - "${base-path}/hooks/**"
            - "${base-path}/internal/config/**"
            - "${base-path}/internal/disk/**"
            - "${base-path}/internal/i18n/**"
            - "${base-path}/internal/preset/**"
            - "${base-path}/internal/textmatch/**"
            - "${base-path}/internal/version/**"
            - "${base-path}/internal/wake/**"
            - "!$test"
          deny: *ours
          allow:
            - pullcept/internal/i18n
            - pullcept/internal/wake
            - pullcept/internal/disk
            - pullcept/internal/version
            - pullcept/internal/textmatch
        terminals:
          list-mode: lax
          files:
            - "${base-path}/vterm/**"
            - "${base-path}/internal/git/**"
            - "${base-path}/internal/panes/**"
            - "!$test"
          deny: *ours
          allow:
            - pullcept/internal/i18n
            - pullcept/internal/wake
            - pullcept/internal/disk
            - pullcept/internal/version
            - pullcept/internal/textmatch
            - pullcept/internal/git
            - pullcept/vterm
        room:
          list-mode: lax
          files:
            - "${base-path}/room/**"
            - "${base-path}/mcpserver/**"
            - "${base-path}/internal/event/**"
            - "${base-path}/internal/question/**"
            - "!$test"
          deny: *ours
          allow:
            - pullcept/internal/i18n
            - pullcept/internal/wake
            - pullcept/internal/disk
            - pullcept/internal/version
            - pullcept/internal/textmatch
            - pullcept/room
            - pullcept/internal/event
            - pullcept/internal/question
        seats:
          list-mode: lax
          files: ["${base-path}/seats/**", "${base-path}/internal/project/**", "!$test"]
          deny: *ours
          allow:
            - pullcept/internal/i18n
            - pullcept/internal/wake
            - pullcept/internal/disk
            - pullcept/internal/version
            - pullcept/internal/textmatch
            - pullcept/seats
            - pullcept/hooks
            - pullcept/room
            - pullcept/vterm
            - pullcept/internal/config
            - pullcept/internal/event
            - pullcept/internal/git
            - pullcept/internal/panes
            - pullcept/internal/preset
            - pullcept/internal/project
            - pullcept/internal/question
        features:
          list-mode: lax
          files:
            - "${base-path}/internal/actions/**"
            - "${base-path}/internal/bill/**"
            - "${base-path}/internal/bridge/**"
            - "${base-path}/internal/collision/**"
            - "${base-path}/internal/desktop/**"
            - "${base-path}/internal/far/**"
            - "${base-path}/internal/inbox/**"
            - "${base-path}/internal/landing/**"
            - "${base-path}/internal/people/**"
            - "${base-path}/internal/push/*.go"
            - "${base-path}/internal/review/**"
            - "${base-path}/internal/tasks/**"
            - "!$test"
          deny:
            - pkg: pullcept/internal/cli
            - pkg: pullcept/internal/e2e
            - pkg: pullcept/internal/host
            - pkg: pullcept/internal/commands
            - pkg: pullcept/internal/actions
            - pkg: pullcept/tui
        edges:
          list-mode: lax
          files:
            - "${base-path}/internal/commands/**"
            - "${base-path}/internal/doctor/**"
            - "${base-path}/tui/**"
            - "!$test"
          deny:
            - pkg: pullcept/internal/cli
            - pkg: pullcept/internal/e2e
            - pkg: pullcept/internal/host
            - pkg: pullcept/seats/claude
            - pkg: pullcept/seats/codex
            - pkg: pullcept/seats/copilot
            - pkg: pullcept/seats/gemini
            - pkg: pullcept/seats/opencode
        host:
          list-mode: lax
          files: ["${base-path}/internal/host/**", "!$test"]
          deny:
            - pkg: pullcept/internal/cli
            - pkg: pullcept/internal/e2e
