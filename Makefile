# `make demo` and `make test` each work on a fresh clone. Everything goes into .venv.
# ROS's wheels and LiteRT have no build for a Python newer than the one in .python-version.
NEWEST := $(file <.python-version)
PYTHON ?= $(if $(shell command -v python$(NEWEST)),python$(NEWEST),python3)
RUN := .venv/bin/python

# Another ROS, or another environment's ROS wheels, must not leak into this one.
unexport AMENT_PREFIX_PATH CMAKE_PREFIX_PATH LD_LIBRARY_PATH PYTHONPATH
unexport _ROS_WHEELS_BOOTSTRAP_COMPLETE

.PHONY: demo test lint benchmark setup venv lock

demo: setup
	.venv/bin/face-tracking demo $(ARGS)

test: setup
	$(RUN) -m pytest $(ARGS)

lint: venv
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

benchmark: setup
	$(RUN) -m benchmarks $(ARGS)

# Fetches the networks and fills numba's cache, so that later commands are quick and work offline.
setup: venv
	@$(RUN) -m compileall -q src
	@.venv/bin/face-tracking fetch-models >/dev/null
	@$(RUN) -c 'import face_tracking_ros.expression, face_tracking_ros.texture'

# A second make waits for the first, and then finds nothing to do.
venv:
	@flock . $(MAKE) --silent --no-print-directory .venv/.package

# Needs uv.
lock:
	uv pip compile --quiet --upgrade --universal --python-version 3.10 --no-header \
		--no-annotate requirements/develop.in --output-file requirements/lock.txt

.venv/bin/pip:
	printf '%s\n' 3.10 "$$($(PYTHON) -c 'import sys; print("%d.%d" % sys.version_info[:2])')" \
		$(NEWEST) | sort --version-sort --check=quiet || { \
		echo "ROS's wheels and LiteRT need Python 3.10 to $(NEWEST), not $$($(PYTHON) -V)." \
		"Install python$(NEWEST), or name another with PYTHON=." >&2; exit 1; }
	$(PYTHON) -m venv .venv

.venv/.libraries: requirements/lock.txt | .venv/bin/pip
	echo "Installing the libraries and ROS 2 into .venv (a minute or two, once)"
	$(RUN) -m pip install -qq --no-deps --no-compile --requirement $<
	$(RUN) -m compileall -qq -j0 -x '/tests?/' .venv/lib || true  # some files are templates
	touch $@

# The folders are listed too, since removing a message changes only them. The stamp bears the
# time at which the build began, so that an edit during the build is not missed.
INTERFACES := msg srv $(wildcard msg/*.msg srv/*.srv)
.venv/.package: .venv/.libraries $(INTERFACES) CMakeLists.txt pyproject.toml setup.py
	echo "Building the ROS messages (about a minute, once)"
	touch $@.began
	$(RUN) -m pip install -qq --no-deps --no-build-isolation --force-reinstall .
	rm -rf src/*.egg-info
	$(RUN) -c 'import os; print("import sys; sys.path.insert(0, %a)" % os.path.abspath("src"))' \
		> "$$($(RUN) -c 'import site; print(site.getsitepackages()[0])')/checkout.pth"
	mv $@.began $@
