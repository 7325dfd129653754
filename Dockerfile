FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/demur \
 && /opt/demur/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source

FROM python:3.11-slim
COPY --from=build /opt/demur /opt/demur
RUN useradd --uid 10001 --no-create-home demur && install -d -o demur /data
USER 10001
WORKDIR /data
VOLUME /data
ENV PATH=/opt/demur/bin:$PATH PYTHONUNBUFFERED=1 HF_HOME=/data/huggingface
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
  CMD ["python", "-c", "import http.client as h, os, sys; c = h.HTTPConnection('127.0.0.1', int(os.environ.get('DEMUR_PORT', 8000))); c.request('GET', '/healthz'); sys.exit(c.getresponse().status != 200)"]
CMD ["demur", "serve", "--host", "0.0.0.0", "--require-auth"]
