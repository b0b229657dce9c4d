FROM python:3.15-slim

# PyTorch's own index has a CPU build that is several GB smaller than PyPI's.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
COPY requirements.txt /src/
RUN pip install --no-cache-dir --index-url "$TORCH_INDEX" "$(grep '^torch' /src/requirements.txt)" \
 && pip install --no-cache-dir --requirement /src/requirements.txt
COPY . /src
RUN pip install --no-cache-dir --no-deps /src \
 && useradd --create-home homegait \
 && install --directory --owner homegait --mode 700 /data

USER homegait
ENV HOMEGAIT_DATA=/data
CMD ["gunicorn", "clinic.wsgi", "--bind=0.0.0.0:8000", "--worker-class=gthread", "--threads=8"]
