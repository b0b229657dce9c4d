# Gives the machine's NVIDIA GPUs to the worker that trains, and PyPI's torch, which can use them.
services:
  slow:
    build:
      args:
        TORCH_INDEX: ${GPU_TORCH_INDEX:-https://pypi.org/simple}
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: all, capabilities: [gpu]}]
