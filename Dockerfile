# The HTTP server on a CPU. See docs/deployment.md.
FROM python:3.14-slim AS build
COPY . /source
RUN python -m venv /opt/typomine && /opt/typomine/bin/pip install --no-cache-dir --constraint /source/constraints.txt "/source[serve]"

FROM python:3.14-slim
COPY --from=build /opt/typomine /opt/typomine
RUN useradd --create-home --uid 10001 typomine
ENV PATH=/opt/typomine/bin:$PATH
USER 10001
EXPOSE 8000
HEALTHCHECK CMD ["python", "-c", "from urllib.request import urlopen; urlopen('http://127.0.0.1:8000/health', timeout=5)"]
# This address is not loopback, so the server starts only with TYPOMINE_API_KEY or --no-auth.
ENTRYPOINT ["typomine", "serve", "--host", "0.0.0.0", "--port", "8000"]
