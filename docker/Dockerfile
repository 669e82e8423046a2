# One target for each service, all on the same layers:
#   docker build -f docker/Dockerfile --target detector -t passframe-detector:0.2.0 .
FROM python:3.11-slim-bookworm AS build
# "milvus" lets the matcher keep its gallery there; "mosip" is for the target of that name.
ARG EXTRAS=milvus,mosip
WORKDIR /source
COPY . .
RUN python -m venv /opt/passframe \
    && /opt/passframe/bin/pip install --no-cache-dir --constraint constraints.txt ".[${EXTRAS}]" \
    && /opt/passframe/bin/passframe models fetch --resnet --model-dir /opt/passframe/models \
    && NUMBA_CACHE_DIR=/opt/passframe/numba /opt/passframe/bin/python -c \
        "from passframe.services.matcher.scan.index import compile_kernels; compile_kernels()" \
    && install docker/entrypoint /opt/passframe/bin/ \
    && chmod -R a+rX /opt/passframe

FROM python:3.11-slim-bookworm AS service
COPY --from=build /opt/passframe /opt/passframe
RUN useradd --uid 10001 --user-group --home-dir /tmp passframe && install -d -o 10001 -g 10001 -m 700 /data
# Listening beyond loopback is refused until tokens, a client CA or a mesh is named.
ENV PATH=/opt/passframe/bin:$PATH \
    PASSFRAME_HOST=0.0.0.0 \
    PASSFRAME_MODEL_DIR=/opt/passframe/models \
    PASSFRAME_OFFLINE=1 \
    NUMBA_CACHE_DIR=/tmp/numba
USER 10001:10001
ENTRYPOINT ["entrypoint"]
HEALTHCHECK --interval=10s --start-period=2m CMD ["python", "-c", \
    "import os, urllib.request; urllib.request.urlopen(os.environ['HEALTH_URL'])"]

FROM service AS detector
ENV HEALTH_URL=http://127.0.0.1:9101/health
EXPOSE 50051 9101
CMD ["serve", "detector"]

FROM service AS analyzer
ENV HEALTH_URL=http://127.0.0.1:9102/health
EXPOSE 50052 9102
CMD ["serve", "analyzer"]

FROM service AS matcher
ENV HEALTH_URL=http://127.0.0.1:9103/health \
    PASSFRAME_GALLERY=/data/gallery
VOLUME /data
EXPOSE 50053 9103
CMD ["serve", "matcher"]

FROM service AS web
ENV HEALTH_URL=http://127.0.0.1:8080/health
EXPOSE 8080
CMD ["serve", "web"]

FROM service AS mosip
ENV HEALTH_URL=http://127.0.0.1:9104/health
EXPOSE 9104
CMD ["serve", "mosip"]
