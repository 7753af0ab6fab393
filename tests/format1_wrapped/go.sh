exec python -S "$(dirname "$0")/model.py" "$@"
