# `make example` builds the program, and then this.
FROM scratch
COPY enricher /enricher
USER 65534
ENTRYPOINT ["/enricher"]
