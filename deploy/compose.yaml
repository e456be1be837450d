# nod with Redis. Secrets go in .env beside this file, other settings in settings/nod.yaml.
# See docs/deploy.md.
name: nod

x-hardened: &hardened
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

services:
  nod:
    <<: *hardened
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      args: [VERSION]
    init: true # Reaps what tool servers leave behind.
    env_file: .env
    environment:
      REDIS_URL: redis://redis:6379
      NOD_REDIS_PASSWORD: &password ${NOD_REDIS_PASSWORD:?set it in deploy/.env}
    ports:
      - 127.0.0.1:7460:7460 # Plain HTTP. Put a TLS proxy in front for other machines.
    volumes:
      - ./settings:/etc/nod:ro # The folder, so that a reload sees a file that an editor replaced.
      - nod:/var/lib/nod
    tmpfs: [/tmp]
    networks: [default, store]
    stop_grace_period: 15s
    depends_on:
      redis:
        condition: service_healthy

  redis:
    <<: *hardened
    image: redis:8-alpine
    user: redis
    # A lost commit or an evicted record could let a call run twice.
    command: [redis-server, --appendonly, "yes", --appendfsync, always, --maxmemory-policy, noeviction, --requirepass, *password]
    environment:
      REDISCLI_AUTH: *password
    volumes:
      - redis:/data
    networks: [store]
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s
      timeout: 3s
      start_period: 1m

networks:
  store:
    internal: true

volumes:
  nod:
  redis:
