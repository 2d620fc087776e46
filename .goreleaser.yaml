version: 2
project_name: pullcept

before:
  hooks:
    - go run ./internal/release .release

builds:
  - env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X pullcept/internal/version.release={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - README*.md
      - LICENSE*
      - docs/*
      - src: .release/THIRD-PARTY-NOTICES.txt
        strip_parent: true
      - src: .release/completions/*
        dst: completions
        strip_parent: true

nfpms:
  - formats: [deb, rpm]
    file_name_template: "{{ .ConventionalFileName }}"
    maintainer: pullcept
    description: A terminal room in which people and AI coding CLIs talk as equals
    section: utils
    contents:
      - src: .release/completions/pullcept.bash
        dst: /usr/share/bash-completion/completions/pullcept
      - src: .release/completions/pullcept.fish
        dst: /usr/share/fish/vendor_completions.d/pullcept.fish
      - src: .release/completions/_pullcept
        dst: /usr/share/zsh/vendor-completions/_pullcept
        packager: deb
      - src: .release/completions/_pullcept
        dst: /usr/share/zsh/site-functions/_pullcept
        packager: rpm
      - src: .release/THIRD-PARTY-NOTICES.txt
        dst: /usr/share/doc/pullcept/THIRD-PARTY-NOTICES.txt
      - src: docs/*.md
        dst: /usr/share/doc/pullcept/

checksum:
  name_template: checksums.txt

release:
  prerelease: auto
