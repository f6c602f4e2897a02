# A team's server on one host. docs/team.md has the steps.
x-product: &product
  build: .
  init: true # reaps Chromium's children
  restart: unless-stopped
  stop_grace_period: 40s # longer than DRAIN_SECONDS
  env_file:
    - path: .env
      required: false
  environment:
    DATABASE_URL: postgresql://team:${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}@database/team
    ALLOWED_FOLDERS: /documents
  volumes:
    - ./documents:/documents:ro
    - models:/models
  depends_on:
    database:
      condition: service_healthy

services:
  database:
    image: pgvector/pgvector:pg17
    restart: unless-stopped
    command: ["postgres", "-c", "max_connections=200"]
    environment:
      POSTGRES_USER: team
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: ["CMD", "pg_isready", "-h", "127.0.0.1", "-U", "team"]
      interval: 3s

  research:
    <<: *product
    command: ["research-assistant", "serve", "--host", "0.0.0.0", "--port", "8000", "--mcp"]
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: ["CMD", "python", "-c", "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/readyz')"]

  worker:
    <<: *product
    command: ["research-assistant", "worker"]
    deploy:
      replicas: 2

  kb:
    <<: *product
    command: ["kb-qa", "serve", "--host", "0.0.0.0", "--port", "8001", "--mcp"]
    ports: ["127.0.0.1:8001:8001"]
    healthcheck:
      test: ["CMD", "python", "-c", "import urllib.request as web; web.urlopen('http://127.0.0.1:8001/readyz')"]

volumes:
  database:
  models:
