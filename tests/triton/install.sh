#!/usr/bin/env bash
# Installs a real tritonserver into the folder given, without Docker, and writes a launcher there.
# NVIDIA's wheel has only the Python backend, so model.py stands in for the native ONNX Runtime one.
set -euo pipefail
target=$(realpath -m "$1")
"${PYTHON:-python3}" -m venv --clear "$target/venv"
python="$target/venv/bin/python"
# With numpy 2, this server silently returns empty outputs.
"$python" -m pip install --quiet 'numpy<2' onnxruntime
"$python" -m pip install --quiet --no-deps nvidia-pytriton==0.7.0

server=$(echo "$target"/venv/lib/python*/site-packages/pytriton/tritonserver)
version=$("$python" -c 'import sysconfig; print(sysconfig.get_python_version())')
libraries=$("$python" -c 'import sysconfig; print(sysconfig.get_config_var("LIBDIR"))')
cp "$server/python_backend_stubs/$version/triton_python_backend_stub" "$server/backends/python/"
mkdir -p "$server/backends/onnxruntime"
cp "$(dirname "$0")/model.py" "$server/backends/onnxruntime/"

cat > "$target/tritonserver" <<LAUNCHER
#!/usr/bin/env bash
export PATH="$target/venv/bin:\$PATH" LD_LIBRARY_PATH="$libraries" ORT_DISABLE_TELEMETRY=1
exec "$server/bin/tritonserver" --backend-directory "$server/backends" --allow-gpu-metrics=false "\$@"
LAUNCHER
chmod +x "$target/tritonserver"
