version: "2"

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - asciicheck
    - bidichk
    - bodyclose
    - copyloopvar
    - durationcheck
    - errname
    - errorlint
    - exptostd
    - forbidigo
    - gocheckcompilerdirectives
    - gocognit
    - gocritic
    - intrange
    - makezero
    - mirror
    - modernize
    - nilerr
    - nilnesserr
    - noctx
    - nolintlint
    - nosprintfhostport
    - predeclared
    - reassign
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    errcheck:
      exclude-functions:
        # A command's standard output reports its own failures.
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^(fmt\.Print.*|print|println|log\.(Print|Fatal|Panic).*|os\.(Exit|Stdout|Stderr))$
          msg: library code neither prints nor exits
    gocognit:
      min-complexity: 40
    gocritic:
      disabled-checks: [appendAssign] # appending to a reused buffer is the usual way here
    govet:
      enable: [deepequalerrors, nilness, sortslice, unusedwrite]
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      checks: [all]
  exclusions:
    generated: strict
    rules:
      # A deferred Close is for what was only read, or for the path that already failed.
      - linters: [errcheck]
        source: ^\s*defer .*\.Close\(\)
      # avo is meant to be written with its instructions in scope.
      - linters: [revive, staticcheck]
        source: \. "github\.com/mmcloughlin/avo/
      - linters: [forbidigo]
        path: (^cmd/|^examples/|^scripts/|/gen/|/main\.go$|_test\.go$)

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/plumb/plumb]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
