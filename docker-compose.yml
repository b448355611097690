# EVALGRAPH_API_KEY=<a long secret> docker compose up --build
name: evalgraph

x-environment: &environment
  DATABASE_URL: postgres://evalgraph@postgres:5432/evalgraph
  # Kept out of the URL, where some characters would need escaping.
  PGPASSWORD: &password ${POSTGRES_PASSWORD:-evalgraph}
  EVALGRAPH_PLUGINS: /plugins
  # A variable with no value here is passed on from the shell or from .env, if it is set there.
  EVALGRAPH_JUDGE:
  OPENAI_BASE_URL:
  ANTHROPIC_BASE_URL:
  AZURE_OPENAI_ENDPOINT:
  AZURE_RESOURCE_NAME:

x-evalgraph: &evalgraph
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  depends_on:
    postgres:
      condition: service_healthy
  # Every command reads the evalgraph.yaml of its working folder, if there is one.
  working_dir: /config
  volumes:
    # evalgraph.yaml and the files that it names. The API and the worker must see the same ones.
    - type: bind
      source: ${EVALGRAPH_CONFIG_DIR:-./config}
      target: /config
      read_only: true
      bind:
        create_host_path: true
    # Your own evaluators. The API and the worker must see the same ones.
    - type: bind
      source: ${EVALGRAPH_PLUGINS:-./custom-plugins}
      target: /plugins
      read_only: true
      bind:
        create_host_path: true

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: evalgraph
      POSTGRES_DB: evalgraph
      POSTGRES_PASSWORD: *password
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the temporary server of the first start answers on the socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=evalgraph]
      interval: 2s
      retries: 30

  api:
    <<: *evalgraph
    command: evalgraph serve --host 0.0.0.0 --port 4000 --no-worker
    environment:
      <<: *environment
      EVALGRAPH_API_KEY: ${EVALGRAPH_API_KEY:?Set it to a long secret, such as the output of openssl rand -hex 32}
      # Add each name by which clients reach the API. "api" is its name for the other containers.
      EVALGRAPH_ALLOWED_HOSTS: ${EVALGRAPH_ALLOWED_HOSTS:-api}
      EVALGRAPH_ALLOWED_ORIGINS: ${EVALGRAPH_ALLOWED_ORIGINS:-}
      EVALGRAPH_PUBLIC_URL:
      EVALGRAPH_SIGN_ON_SECRET:
    ports:
      - 127.0.0.1:4000:4000
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:4000/health').then((r) => process.exit(r.ok ? 0 : 1))"]
      interval: 10s
      timeout: 5s
      start_period: 30s

  worker:
    <<: *evalgraph
    command: evalgraph worker
    # Only the worker calls models, so only it gets their keys.
    environment:
      <<: *environment
      OPENAI_API_KEY:
      ANTHROPIC_API_KEY:
      GEMINI_API_KEY:
      GOOGLE_GENERATIVE_AI_API_KEY:
      GOOGLE_API_KEY:
      GOOGLE_VERTEX_API_KEY:
      AZURE_OPENAI_API_KEY:
      AZURE_API_KEY:
      OPENROUTER_API_KEY:
      AWS_BEARER_TOKEN_BEDROCK:
      AWS_REGION:
    env_file:
      # Any other variable, such as one that evalgraph.yaml names.
      - path: .env
        required: false
    extra_hosts:
      # The name of a model server on the host, which Docker on Linux does not define by itself.
      - host.docker.internal:host-gateway

volumes:
  postgres:
