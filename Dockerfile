FROM python:3.11-slim-bookworm

# What a job's `run:` steps take for granted on a runner. Other toolchains are installed when a job asks for them.
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        bash build-essential bzip2 curl git git-lfs jq libffi-dev libssl-dev openssh-client pkg-config \
        procps tini unzip xz-utils zlib1g-dev \
    && rm -rf /var/lib/apt/lists/* \
    # The workspace belongs to the runner's user and scratch trees to another; git would refuse both.
    && git config --system safe.directory '*'

# The base image has no bytecode and tested code cannot write it, so each `pip` would compile for seconds.
RUN python -m compileall -q -x '/(test|tests|lib2to3)/' /usr/local/lib/python3.11

# The action must start as root. Tested code runs as this user, whose id no runner gives to its own.
ENV FIRSTBAD_RUN_AS=54321
RUN groupadd --gid "$FIRSTBAD_RUN_AS" tested \
    && useradd --uid "$FIRSTBAD_RUN_AS" --gid tested --create-home --shell /bin/bash tested

# A private environment, off PATH: the tested project's `python` and `pip` are never ours.
COPY pyproject.toml constraints.txt /opt/firstbad/source/
RUN cd /opt/firstbad \
    && python -m venv . \
    && bin/pip install --quiet --no-cache-dir --constraint source/constraints.txt uv \
    && bin/uv pip install --quiet --no-cache --system-certs --compile-bytecode --python bin/python \
        --constraint source/constraints.txt --requirement source/pyproject.toml --extra image \
    && bin/pip uninstall --quiet --yes uv
COPY . /opt/firstbad/source/
RUN /opt/firstbad/bin/pip install --quiet --no-cache-dir --no-deps /opt/firstbad/source

# Scratch trees live on a volume, so that the Docker engine can mount them in a job's `container:`.
RUN mkdir --mode=1777 /scratch
VOLUME /scratch
ENV TMPDIR=/scratch

# No shell, which would drop inputs with a hyphen in their name. `-I`, or the workspace could shadow our imports.
ENTRYPOINT ["/usr/bin/tini", "-s", "--", "/opt/firstbad/bin/python", "-I", "-m", "firstbad", "action"]
