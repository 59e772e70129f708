# Copy this to .gitlab-ci.yml. It expects a checkout of Ordeal in tools/ordeal, such as a submodule,
# and a runner that allows privileged services, as Docker in Docker needs.
stages: [build, verify, report]

default:
  image: golang:1.26

ordeal-build:
  stage: build
  variables:
    GIT_SUBMODULE_STRATEGY: normal
  script:
    - make -C tools/ordeal build
    - cp tools/ordeal/bin/ordeal ordeal-cli
  artifacts:
    paths: [ordeal-cli]

ordeal-verify:
  stage: verify
  parallel: 2
  services:
    - name: docker:dind
      alias: docker
  variables:
    DOCKER_HOST: tcp://docker:2376
    DOCKER_TLS_CERTDIR: /certs
    DOCKER_CERT_PATH: /certs/client
    DOCKER_TLS_VERIFY: "1"
  script:
    - >-
      ./ordeal-cli verify ordeal/*.yaml --cluster docker --seed "$CI_PIPELINE_ID"
      --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --out "ordeal-report/shard-$CI_NODE_INDEX"
  artifacts:
    when: always
    paths: [ordeal-report]

ordeal-report:
  stage: report
  when: always
  script:
    - ./ordeal-cli report --merge ordeal-report
  artifacts:
    when: always
    paths: [ordeal-report]
    reports:
      junit: ordeal-report/junit.xml
