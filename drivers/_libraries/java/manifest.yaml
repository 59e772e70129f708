# Apache Kafka's own client.
title: Java
aliases: [kafka-clients]
version: 4.3.1
oldest: 2.3.0
build:
  maven: ["org.apache.kafka:kafka-clients:{{version}}", "org.slf4j:slf4j-simple:1.7.36"]
  commands:
    - [javac, -cp, "{{dir}}/libs/*", "{{dir}}/Driver.java", "{{dir}}/Inspector.java", "{{dir}}/FencedOffsets.java",
       "{{dir}}/ShareMember.java"]
  output: Driver.class
start:
  - java
  - -Xmx192m
  - -XX:+UseSerialGC
  - -XX:TieredStopAtLevel=1
  - -XX:-UsePerfData
  - -Dorg.slf4j.simpleLogger.defaultLogLevel=warn
  - -cp
  - "{{dir}}:{{dir}}/libs/*"
  - Driver
inspector:
  - java
  - -Xmx192m
  - -XX:+UseSerialGC
  - -XX:TieredStopAtLevel=1
  - -XX:-UsePerfData
  - -Dorg.slf4j.simpleLogger.defaultLogLevel=off
  - -cp
  - "{{dir}}:{{dir}}/libs/*"
  - Inspector

defaults:
  acks: all
  enable.idempotence: true
  retries: 2147483647
  max.in.flight.requests.per.connection: 5
  partitioner: murmur2
  isolation.level: read_uncommitted
  auto.offset.reset: latest
  partition.assignment.strategy: range

producer:
  partitioners: [murmur2, round-robin, sticky]
  soft-batch-size: true

consumer:
  assignors: [range, round-robin, sticky, cooperative-sticky, consumer]
  auto-commit: processed
  supports: [output, transactional-commit, seek, share-group]

validation:
  property-names: java
  idempotence-sets-acks: true
  conflict-disables-idempotence: true
  refuses-in-flight-conflict: true

before:
  4.2.0:
    build:
      commands:
        - [javac, -cp, "{{dir}}/libs/*", "{{dir}}/Driver.java", "{{dir}}/Inspector.java", "{{dir}}/FencedOffsets.java"]
    consumer: {supports: [output, transactional-commit, seek]}
  4.0.0:
    validation: {refuses-in-flight-conflict: false}
  3.7.0:
    consumer: {assignors: [range, round-robin, sticky, cooperative-sticky]}
  3.3.0: # it ignores partitioner.ignore.keys
    producer: {partitioners: [murmur2, round-robin]}
  # 3.0.0 and 3.1.0 are not idempotent by default, whatever their docs say (KAFKA-13598).
  3.1.1:
    defaults: {enable.idempotence: false}
  3.1.0:
    defaults: {enable.idempotence: true}
  3.0.1:
    defaults: {enable.idempotence: false}
  3.0.0:
    defaults: {acks: 1}
  2.5.0: # a transaction could not name the group's generation
    build:
      commands:
        - [javac, -cp, "{{dir}}/libs/*", "{{dir}}/Driver.java", "{{dir}}/Inspector.java"]
    consumer: {supports: [output, seek]}
  2.4.0:
    producer: {partitioners: [murmur2]}
    consumer: {assignors: [range, round-robin, sticky]}
