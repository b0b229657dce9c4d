FROM python:3.15-slim AS build

# PyTorch's own index has a CPU build that is several GB smaller than PyPI's, which is for GPUs.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
ENV PIP_NO_CACHE_DIR=1 PATH=/opt/homegait/bin:$PATH
RUN python -m venv /opt/homegait
COPY requirements.txt /src/
RUN pip install --index-url "$TORCH_INDEX" "$(grep '^torch' /src/requirements.txt)" \
 && pip install --requirement /src/requirements.txt
COPY . /src
RUN pip install --no-deps /src

FROM python:3.15-slim

RUN useradd --create-home --uid 10001 homegait \
 && install --directory --owner homegait --mode 700 /data
COPY --from=build /opt/homegait /opt/homegait
ENV HOMEGAIT_DATA=/data PATH=/opt/homegait/bin:$PATH
USER 10001
WORKDIR /home/homegait
CMD ["homegait"]
