name: test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  suite:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: goreleaser/goreleaser-action@v6
        with:
          version: v2.11.2
          install-only: true
      - if: runner.os == 'Linux'
        uses: mamba-org/setup-micromamba@v2 # for ntfy
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y tmux openssh-server
      - if: runner.os == 'macOS'
        run: brew install tmux
      - name: the whole suite
        run: go test -timeout 40m ./...
        # Until it has passed once on macOS and Windows, only the next step holds up a release there.
        continue-on-error: ${{ runner.os != 'Linux' }}
      - name: the tests that need no agent CLI or Unix tool
        if: runner.os != 'Linux'
        run: go test ./internal/e2e -run OnAnySystem

  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the api step reads the last release
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run lint vet api race
