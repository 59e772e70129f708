# Ordeal's own image. goreleaser builds it, with the program and bin/image.tar as the context.
FROM scratch
ADD bin/image.tar /
COPY ordeal /usr/local/bin/ordeal
ENV HOME=/tmp
WORKDIR /work
ENTRYPOINT ["/usr/local/bin/ordeal"]
