# docs/container.md says how to run it.
name: finagent

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: json-file
    options: {max-size: 10m, max-file: "3"}

services:
  finagent:
    <<: *confined
    build: .
    environment:
      REDIS_URL: redis://redis:6379/0
    ports:
      - "${FINAGENT_LISTEN:-127.0.0.1:8000}:8000"
    volumes:
      - home:/data
    mem_limit: 2g
    # The model worker waits up to 25 seconds for calls that are already paid for.
    stop_grace_period: 40s
    depends_on:
      redis:
        condition: service_healthy

  redis:
    <<: *confined
    image: redis:7-alpine
    user: redis
    # It carries only ids: all state is in the database.
    command: [redis-server, --save, "", --appendonly, "no", --loglevel, warning]
    tmpfs: [/data]
    mem_limit: 128m
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 10s

volumes:
  home:
