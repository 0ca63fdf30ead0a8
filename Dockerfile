# The default target is the center. Target "budget" is the example owner.
FROM golang:1.26-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /out/ ./cmd/taskcenter ./examples/budget

# Alpine rather than scratch, for wget in the health checks.
FROM alpine:3.22 AS runtime
RUN apk add --no-cache ca-certificates tzdata \
 && addgroup -S -g 10001 tasks \
 && adduser -S -u 10001 -G tasks tasks \
 && install -d -o tasks -g tasks /var/lib/tasks
USER 10001:10001

FROM runtime AS budget
COPY --from=build /out/budget /usr/local/bin/
ENTRYPOINT ["budget"]

FROM runtime AS taskcenter
COPY --from=build /out/taskcenter /usr/local/bin/
ENV TASKS_LISTEN=0.0.0.0:8080
EXPOSE 8080
ENTRYPOINT ["taskcenter"]
CMD ["serve"]
