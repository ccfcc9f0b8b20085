version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, misspell, nilerr, unconvert, usestdlibvars]
  settings:
    staticcheck:
      dot-import-whitelist: [maragu.dev/gomponents, maragu.dev/gomponents/html]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
