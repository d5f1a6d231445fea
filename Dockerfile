FROM python:3.12-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/tutor && /opt/tutor/bin/pip install --no-cache-dir -c constraints.txt .

FROM python:3.12-slim
# llama.cpp needs OpenMP, which the slim image lacks.
RUN apt-get update && apt-get install -y --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/tutor /opt/tutor
RUN useradd --create-home --uid 10001 tutor && install -d -o tutor -g tutor -m 700 /data /cache
ENV PATH=/opt/tutor/bin:$PATH TUTOR_DATA_DIR=/data TUTOR_CACHE_DIR=/cache HF_HOME=/cache/huggingface PYTHONUNBUFFERED=1
USER tutor
WORKDIR /data
EXPOSE 8000
CMD ["metacrit-tutor", "serve", "--host", "0.0.0.0"]
