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
      # Imports point one way. Each rule lists the packages of ours that a folder
      # may import; "$" leaves out a package's subfolders. Tests may import any.
      rules:
        main:
          list-mode: lax
          files: ["${base-path}/main.go"]
          deny: &ours [{ pkg: pullcept/, desc: "it is not in this folder's list in .golangci.yml" }]
          allow: [pullcept/internal/cli]
        vterm:
          list-mode: lax
          files: ["${base-path}/vterm/**", "!$test"]
          deny: *ours
          allow: [pullcept/vterm]
        room:
          list-mode: lax
          files: ["${base-path}/room/**", "!$test"]
          deny: *ours
          allow: [pullcept/room]
        hooks:
          list-mode: lax
          files: ["${base-path}/hooks/**", "!$test"]
          deny: *ours
          allow: [pullcept/hooks]
        i18n:
          list-mode: lax
          files: ["${base-path}/internal/i18n/**", "!$test"]
          deny: *ours
          allow: [pullcept/internal/i18n]
        version:
          list-mode: lax
          files: ["${base-path}/internal/version/**", "!$test"]
          deny: *ours
          allow: [pullcept/internal/version]
        config:
          list-mode: lax
          files: ["${base-path}/internal/config/**", "!$test"]
          deny: *ours
          allow: [pullcept/internal/config, pullcept/internal/i18n]
        mcpserver:
          list-mode: lax
          files: ["${base-path}/mcpserver/**", "!$test"]
          deny: *ours
          allow: [pullcept/mcpserver, pullcept/room, pullcept/internal/i18n, pullcept/internal/version]
        seats:
          list-mode: lax
          files: ["${base-path}/seats/**", "!$test"]
          deny: *ours
          allow:
            - pullcept/seats
            - pullcept/vterm
            - pullcept/room
            - pullcept/hooks
            - pullcept/internal/config
            - pullcept/internal/i18n
            - pullcept/internal/version
        bridge:
          list-mode: lax
          files: ["${base-path}/internal/bridge/**", "!$test"]
          deny: *ours
          allow:
            - pullcept/internal/bridge
            - pullcept/vterm
            - pullcept/room
            - pullcept/internal/config
            - pullcept/internal/i18n
            - pullcept/internal/version
        desktop:
          list-mode: lax
          files: ["${base-path}/internal/desktop/**", "!$test"]
          deny: *ours
          allow: [pullcept/internal/desktop, pullcept/room, pullcept/internal/config, pullcept/internal/i18n]
        doctor:
          list-mode: lax
          files: ["${base-path}/internal/doctor/**", "!$test"]
          deny: *ours
          allow:
            - pullcept/internal/doctor
            - pullcept/vterm
            - pullcept/tui/tty
            - pullcept/seats$
            - pullcept/internal/config
            - pullcept/internal/i18n
            - pullcept/internal/version
        actions:
          list-mode: lax
          files: ["${base-path}/internal/actions/**", "!$test"]
          deny: *ours
          allow:
            - pullcept/internal/actions
            - pullcept/vterm
            - pullcept/room
            - pullcept/seats$
            - pullcept/seats/worktree
            - pullcept/internal/bridge
            - pullcept/internal/config
            - pullcept/internal/desktop
            - pullcept/internal/i18n
            - pullcept/internal/version
        commands:
          list-mode: lax
          files: ["${base-path}/internal/commands/**", "!$test"]
          deny: *ours
          allow:
            - pullcept/internal/commands
            - pullcept/room
            - pullcept/seats$
            - pullcept/vterm
            - pullcept/internal/actions
            - pullcept/internal/config
            - pullcept/internal/i18n
            - pullcept/internal/version
        tui:
          list-mode: lax
          files: ["${base-path}/tui/**", "!$test"]
          deny: *ours
          allow:
            - pullcept/tui
            - pullcept/vterm
            - pullcept/room
            - pullcept/seats$
            - pullcept/internal/actions
            - pullcept/internal/config
            - pullcept/internal/i18n
            - pullcept/internal/version
        cli:
          list-mode: lax
          files: ["${base-path}/internal/cli/**", "!$test"]
          deny: *ours
          allow:
            - pullcept/internal/cli
            - pullcept/hooks
            - pullcept/seats/guide
            - pullcept/tui/tty
            - pullcept/vterm
            - pullcept/internal/commands
            - pullcept/internal/config
            - pullcept/internal/doctor
            - pullcept/internal/host
            - pullcept/internal/i18n
            - pullcept/internal/version
        host:
          list-mode: lax
          files: ["${base-path}/internal/host/**", "!$test"]
          deny: [{ pkg: pullcept/internal/cli }, { pkg: pullcept/internal/e2e }]
