FROM python:3.11-slim AS build
WORKDIR /source
RUN python -m venv /opt/uv && /opt/uv/bin/pip install --no-cache-dir uv
ENV UV_PROJECT_ENVIRONMENT=/opt/tablelaw
# The libraries get a layer of their own, which a change to the code leaves cached.
COPY pyproject.toml uv.lock ./
RUN /opt/uv/bin/uv sync --locked --no-default-groups --no-install-project
COPY README.md ./
COPY migrations migrations
COPY service service
RUN /opt/uv/bin/uv sync --locked --no-default-groups --no-editable

# Numba's cache is keyed on the processor, so the kernels are compiled for a common one.
FROM python:3.11-slim AS amd64
ENV NUMBA_CPU_NAME=x86-64-v2 NUMBA_CPU_FEATURES=""
FROM python:3.11-slim AS arm64
ENV NUMBA_CPU_NAME=generic NUMBA_CPU_FEATURES=""

FROM ${TARGETARCH}
RUN useradd --uid 10001 --create-home tablelaw
COPY --from=build /opt/tablelaw /opt/tablelaw
ENV PATH=/opt/tablelaw/bin:$PATH NUMBA_CACHE_DIR=/home/tablelaw/kernels
USER 10001
WORKDIR /home/tablelaw
# These runs compile the kernels, so that a container's first run need not.
RUN mkdir scratch && cd scratch && tablelaw demo > /dev/null \
    && for options in "--max-lhs 0 --max-error 0" "--max-lhs 0" "--tolerance 0.01 ledger"; do \
        tablelaw profile tablelaw-demo/shop.duckdb --keep all $options > /dev/null || exit; \
    done \
    && cd .. && rm -r scratch
ENTRYPOINT ["tablelaw"]
CMD ["serve", "-c", "/etc/tablelaw/tablelaw.yml"]
