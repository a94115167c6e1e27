#!/usr/bin/env bash
# Gradescope runs this once, as it builds the image.
set -euo pipefail
cd "${AUTOGRADER_ROOT:-/autograder}/source"
python3 -m pip --version >/dev/null 2>&1 || { apt-get update && apt-get install -y python3-pip; }
python3 -m pip install --quiet --target tools uv
tools/bin/uv venv --quiet --python PYTHON_VERSION venv
tools/bin/uv pip install --quiet --compile-bytecode --python venv/bin/python -r requirements.txt
