# Both products, with the versions in requirements.lock. See docs/team.md.
FROM python:3.11-slim-bookworm

# Chromium for browser evidence, fonts for Chinese, and two libraries that OCR loads.
RUN apt-get update \
    && apt-get install -y --no-install-recommends chromium fonts-noto-cjk libgl1 libglib2.0-0 \
    && rm -rf /var/lib/apt/lists/*

WORKDIR /app
COPY requirements.lock .
RUN grep -E '#.* (base|web|postgres|tracing|mcp|notify|export|kb|ocr|browser)( |$)' requirements.lock > wanted.txt \
    && pip install --no-cache-dir --no-deps -r wanted.txt
COPY . .
RUN pip install --no-cache-dir --no-deps .

RUN useradd --create-home app && mkdir /data /models && chown app /data /models
USER app
WORKDIR /data
ENV RESEARCH_HOME=/data/research KB_HOME=/data/kb MODEL_CACHE=/models LOG_FORMAT=json PYTHONUTF8=1

CMD ["research-assistant", "serve", "--host", "0.0.0.0"]
