# docs/container.md says how to run it.
ARG BASE=debian:bookworm-slim
FROM $BASE

RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates python3 python3-venv tini tzdata \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --home-dir /data --shell /usr/sbin/nologin finagent \
    && install -d -o finagent -g finagent -m 700 /data

# `audio` adds the transcription of podcasts.
ARG REQUIREMENTS=base
COPY . /opt/finagent
# A checkout made under a private umask must still be readable by the service's user.
RUN chmod -R a+rX /opt/finagent \
    && UV_NO_CACHE=1 PIP_NO_CACHE_DIR=1 /opt/finagent/run setup "$REQUIREMENTS"

# Python's threads take turns, so a heap for each only wastes memory.
ENV PATH=/opt/finagent/.venv/bin:$PATH FINAGENT_HOME=/data MALLOC_ARENA_MAX=1
# Tells `init` not to offer the container's own address to a phone.
ENV container=oci
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8000

HEALTHCHECK --interval=60s --timeout=20s --start-period=120s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/healthz'); r = c.getresponse(); print(r.read().decode()); exit(r.status != 200)"]
# tini reaps the children of a part that has died.
ENTRYPOINT ["tini", "-s", "--", "finagent"]
CMD ["serve", "--bind", "0.0.0.0"]
