version: "2"

run:
  allow-parallel-runners: true

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable:
    - depguard
    - errorlint
    - exhaustive
    - gocritic
    - misspell
    - revive
    - unconvert
    - unparam
  exclusions:
    presets:
      - std-error-handling
    rules:
      # In a test, a forgotten kind shows as a failure.
      - linters: [exhaustive]
        path: _test\.go$|^internal/testutil/
  settings:
    depguard:
      # The layers, from the bottom. A package imports only its own layer and lower ones; tests may import any.
      # Each rule denies one layer to the files of all the layers below it.
      rules:
        layer-2-decode:
          files: ["${config-path}/internal/base/**", "!$test"]
          deny:
            - {pkg: github.com/parqvec/parqvec/decode, desc: it is in a higher layer}
        layer-3-columnar:
          files: ["${config-path}/{internal/base,decode}/**", "!$test"]
          deny:
            - {pkg: github.com/parqvec/parqvec/internal/columnar, desc: it is in a higher layer}
            - {pkg: github.com/parqvec/parqvec/variant, desc: it is in a higher layer}
            - {pkg: github.com/parqvec/parqvec/vector, desc: it is in a higher layer}
        layer-4-expr:
          files: ["${config-path}/{internal/base,decode,internal/columnar,variant,vector}/**", "!$test"]
          deny:
            - {pkg: github.com/parqvec/parqvec/internal/expr, desc: it is in a higher layer}
            - {pkg: github.com/parqvec/parqvec/filter, desc: it is in a higher layer}
        layer-5-file:
          files: ["${config-path}/{internal/base,decode,internal/columnar,variant,vector,internal/expr,filter}/**", "!$test"]
          deny:
            - {pkg: github.com/parqvec/parqvec/internal/file, desc: it is in a higher layer}
            - {pkg: github.com/parqvec/parqvec/internal/text, desc: it is in a higher layer}
            - {pkg: github.com/parqvec/parqvec/rowconv, desc: it is in a higher layer}
        layer-6-scan:
          files: ["${config-path}/{internal/base,decode,internal/columnar,variant,vector,internal/expr,filter,internal/file,internal/text,rowconv}/**", "!$test"]
          deny:
            - {pkg: github.com/parqvec/parqvec/internal/scan, desc: it is in a higher layer}
            - {pkg: github.com/parqvec/parqvec/reader, desc: it is in a higher layer}
        layer-7-table:
          files: ["${config-path}/{internal/base,decode,internal/columnar,variant,vector,internal/expr,filter,internal/file,internal/text,rowconv,internal/scan,reader}/**", "!$test"]
          deny:
            - {pkg: github.com/parqvec/parqvec/internal/table, desc: it is in a higher layer}
            - {pkg: github.com/parqvec/parqvec/scanexec, desc: it is in a higher layer}
        layer-8-integrations:
          files: ["${config-path}/{internal/base,decode,internal/columnar,variant,vector,internal/expr,filter,internal/file,internal/text,rowconv,internal/scan,reader,internal/table,scanexec}/**", "!$test"]
          deny:
            - {pkg: github.com/parqvec/parqvec/integrations, desc: it is in a higher layer}
            - {pkg: github.com/parqvec/parqvec/export, desc: it is in a higher layer}
        layer-9-cmd:
          files: ["${config-path}/{internal/base,decode,internal/columnar,variant,vector,internal/expr,filter,internal/file,internal/text,rowconv,internal/scan,reader,internal/table,scanexec,integrations,export}/**", "!$test"]
          deny:
            - {pkg: github.com/parqvec/parqvec/cmd, desc: it is in a higher layer}
        no-layer:
          files:
            - "!${config-path}/{internal/base,decode,internal/columnar,variant,vector,internal/expr,filter,internal/file,internal/text,rowconv,internal/scan,reader,internal/table,scanexec,integrations,export,cmd}/**"
            - "!${config-path}/{bench,gen,internal/testutil}/**"
            - "!$test"
          deny:
            - {pkg: github.com/parqvec/parqvec, desc: give this folder a layer in .golangci.yml}
        testutil:
          files: ["!${config-path}/internal/testutil/**", "!$test"]
          deny:
            - {pkg: github.com/parqvec/parqvec/internal/testutil, desc: it is for tests only}
        unsafe:
          files: ["!${config-path}/{internal/base/mem,bench/peers}/**", "!$test"]
          deny:
            - {pkg: unsafe, desc: only internal/base/mem may use it}
    exhaustive:
      # A switch on a vector.Kind names every kind, so that a new one cannot fall into a default unnoticed.
      # Where the default is right for any kind, say why after //exhaustive:ignore.
      default-signifies-exhaustive: false
      # Every type but vector.Kind and variant.Kind. The pattern has no "not", so it spells out the other endings.
      ignore-enum-types: '([^d]|[^n]d|[^i]nd|[^K]ind|[^.]Kind)$|^reflect\.'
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
