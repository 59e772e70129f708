# `make dist` runs this.
version: 2
project_name: ordeal
snapshot:
  version_template: "{{ .Env.VERSION }}"
before:
  hooks:
    # A daemon may have another architecture than the machine that Ordeal runs on.
    - make agents "AGENT_ARCHS=amd64 arm64"
builds:
  - main: ./cmd/ordeal
    targets: [darwin_arm64, darwin_amd64, linux_arm64, linux_amd64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    tags: [prebuilt_agent, fallback_roots]
    ldflags: ["-s -w -X main.linkedCommit={{ .Env.COMMIT }}"]
archives:
  - name_template: ordeal_{{ .Version }}_{{ .Os }}_{{ .Arch }}
    files: [README.md, CHANGELOG.md, docs]
checksum:
  name_template: checksums.txt
# The cache of Docker's older builder mixes up the platforms of an image from scratch.
dockers:
  - goarch: amd64
    image_templates: ["ordeal/ordeal:{{ .Version }}-amd64"]
    build_flag_templates: [--no-cache, --platform=linux/amd64]
    dockerfile: .ci/Dockerfile
    extra_files: [bin/image.tar]
  - goarch: arm64
    image_templates: ["ordeal/ordeal:{{ .Version }}-arm64"]
    build_flag_templates: [--no-cache, --platform=linux/arm64]
    dockerfile: .ci/Dockerfile
    extra_files: [bin/image.tar]
release:
  disable: true
