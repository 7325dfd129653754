# Needs POSTGRES_PASSWORD, from the environment or a .env file. See docs/hosting.md.
services:
  demur:
    build: .
    restart: unless-stopped
    environment:
      DEMUR_DATABASE: postgresql://demur@postgres/demur
      # Apart from the address, so that a password needs no escaping.
      PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
      DEMUR_PUBLIC_URL: ${DEMUR_PUBLIC_URL:-}
      DEMUR_ROOT_PATH: ${DEMUR_ROOT_PATH:-}
      DEMUR_TRUSTED_PROXIES: ${DEMUR_TRUSTED_PROXIES:-}
      DEMUR_EMBEDDING_MODEL: ${DEMUR_EMBEDDING_MODEL:-}
      DEMUR_EMBEDDING_URL: ${DEMUR_EMBEDDING_URL:-}
      DEMUR_EMBEDDING_KEY: ${DEMUR_EMBEDDING_KEY:-}
    ports:
      - ${DEMUR_PUBLISH:-127.0.0.1:8000}:8000
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: demur
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP: while it initialises, Postgres already answers on its socket.
      test: ["CMD", "pg_isready", "--host=127.0.0.1", "--username=demur"]
      interval: 3s
      retries: 30

volumes:
  postgres:
