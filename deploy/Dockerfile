# From the top of the checkout: docker build -f deploy/Dockerfile -t nod .
FROM golang:1.26-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.version=${VERSION}" -o /out/nod ./cmd/nod

# Alpine brings the root certificates, and wget for the health check.
FROM alpine:3.23
RUN addgroup -g 65532 nod && adduser -D -u 65532 -G nod -h /var/lib/nod -s /sbin/nologin nod
COPY --from=build /out/nod /usr/local/bin/nod
# XDG_CONFIG_HOME makes /etc/nod the config folder, for nod doctor and nod backup too.
ENV NOD_LISTEN=0.0.0.0:7460 NOD_DATA_DIR=/var/lib/nod XDG_CONFIG_HOME=/etc
WORKDIR /etc/nod
USER 65532:65532
VOLUME /var/lib/nod
EXPOSE 7460
HEALTHCHECK --interval=10s --timeout=5s --start-period=20s \
    CMD ["wget", "-q", "-Y", "off", "-O", "/dev/null", "http://127.0.0.1:7460/readyz"]
ENTRYPOINT ["nod"]
CMD ["serve", "--config", "/etc/nod"]
