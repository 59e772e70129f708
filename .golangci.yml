version: "2"
run:
  build-tags: [long, kubernetes]
linters:
  default: standard
  enable: [errorlint, misspell, nolintlint, revive, unconvert]
  settings:
    misspell:
      ignore-rules: [misspelt]
  exclusions:
    presets: [std-error-handling]
    rules:
      # A driver also builds with versions of its library that still need the deprecated name.
      - {path: '(franz-go|sarama)/', linters: [staticcheck], text: SA1019}
formatters:
  enable: [gofmt]
