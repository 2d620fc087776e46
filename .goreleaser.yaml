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
      - docs
      - src: .release/THIRD-PARTY-NOTICES.txt
        strip_parent: true
      - src: .release/completions/*
        dst: completions
        strip_parent: true
      # Microsoft's console. It matches nothing for the other systems.
      - src: ".release/conpty/{{ .Os }}_{{ .Arch }}*/*"
        strip_parent: true

nfpms:
  - formats: [deb, rpm]
    file_name_template: "{{ .ConventionalFileName }}"
    maintainer: pullcept
    description: &description A terminal room in which people and AI coding CLIs talk as equals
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
      - src: docs
        dst: /usr/share/doc/pullcept
        type: tree

checksum:
  name_template: checksums.txt

# The manifests point at the releases of the repository that they are built in.
# They are attached to the release, and pushed to no bucket or tap.
scoops:
  - description: *description
    homepage: &homepage '{{ trimsuffix .GitURL ".git" }}'
    repository: { name: scoop-bucket }
    skip_upload: true

winget:
  - short_description: *description
    homepage: *homepage
    publisher: '{{ envOrDefault "GITHUB_REPOSITORY_OWNER" "pullcept" }}'
    license: NOASSERTION # winget requires the field
    repository: { name: winget-pkgs }
    skip_upload: true

homebrew_casks:
  - description: *description
    homepage: *homepage
    repository: { name: homebrew-tap }
    skip_upload: true
    completions:
      bash: completions/pullcept.bash
      zsh: completions/_pullcept
      fish: completions/pullcept.fish
    caveats: |
      pullcept is not signed. If macOS refuses to open it, run:
        xattr -d com.apple.quarantine #{staged_path}/pullcept

release:
  prerelease: auto
  extra_files:
    - glob: dist/scoop/*.json
    - glob: dist/winget/**/*.yaml
    - glob: dist/homebrew/**/*.rb
