version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - errorlint
    - gocritic
    - misspell
    - revive
    - unconvert
    - unparam
  exclusions:
    presets:
      - std-error-handling
  settings:
    staticcheck:
      # avo programs read like assembly only with dot imports.
      dot-import-whitelist:
        - github.com/mmcloughlin/avo/build
        - github.com/mmcloughlin/avo/operand
        - github.com/mmcloughlin/avo/reg
    revive:
      enable-default-rules: true
      rules:
        - name: dot-imports
          disabled: true

formatters:
  enable:
    - gofmt
