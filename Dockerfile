FROM python:3.13-slim-trixie

# Libraries, and the programs that most jobs take for granted. The runner's others are installed on first use.
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        bash bzip2 curl dpkg-dev file g++-13 git git-lfs jq libffi-dev libsqlite3-dev libssl-dev libyaml-dev \
        locales make openssh-client pkg-config procps rsync tini tzdata unzip wget xz-utils zip zlib1g-dev zstd \
    # Ubuntu 24.04's GCC: Debian's own rejects C that it accepts. /usr/local/bin wins if a package brings that one.
    && for folder in /usr/bin /usr/local/bin; do \
        for name in cpp g++ gcc gcc-ar gcc-nm gcc-ranlib gcov gfortran; do \
            ln -s "/usr/bin/$name-13" "$folder/$name" \
            && ln -s "/usr/bin/$name-13" "$folder/$(gcc-13 -dumpmachine)-$name" || exit; \
        done; \
        ln -s gcc "$folder/cc" && ln -s g++ "$folder/c++" || exit; \
    done \
    # Not installed: its `cargo` belongs on PATH only once a job has a toolchain.
    && (cd /tmp && apt-get download rustup && dpkg-deb --extract rustup_*.deb /opt/rustup && rm rustup_*.deb) \
    && rm -rf /var/lib/apt/lists/* \
    && echo 'en_US.UTF-8 UTF-8' >>/etc/locale.gen \
    && locale-gen \
    # The workspace belongs to the runner's user and scratch trees to another; git would refuse both.
    && git config --system safe.directory '*' \
    # The action must start as root. Tested code runs as this user, whose id no runner gives to its own.
    && groupadd --gid 54321 tested \
    && useradd --uid 54321 --gid tested --create-home --shell /bin/bash tested \
    # The base image has no bytecode and tested code cannot write it, so each `pip` would compile for seconds.
    && python -m compileall -q -j 0 -x '/(test|tests|idlelib)/' /usr/local/lib/python3.13 \
    && mkdir --mode=1777 /scratch

# As on Ubuntu, a login shell keeps the PATH that earlier steps have built.
RUN sed -i 's/^\( *\)PATH=.*/\1:/' /etc/profile
# Ubuntu 24.04's Clang, once a job has had it installed. Another release formats and warns differently.
ENV PATH=/usr/lib/llvm-18/bin:$PATH

# A private environment, off PATH: the tested project's `python` and `pip` are never ours.
COPY . /opt/firstbad/source/
RUN cd /opt/firstbad \
    && python -m venv --without-pip . \
    && pip install --quiet --no-cache-dir --root-user-action ignore --constraint source/constraints.txt \
        --target /tmp/uv uv \
    && /tmp/uv/bin/uv pip install --quiet --no-cache --system-certs --python bin/python \
        --constraint source/constraints.txt './source[image]' \
    && rm -r /tmp/uv \
    # SciPy is most of the code, and only a flaky or metric search loads a part of it.
    && bin/python -m compileall -q -j 0 -x '/(tests|scipy)/' lib

# Scratch trees live on a volume, so that the Docker engine can mount them in a job's `container:`.
VOLUME /scratch
ENV FIRSTBAD_RUN_AS=54321 FIRSTBAD_RUSTUP=/opt/rustup/usr/bin TMPDIR=/scratch

# No shell, which would drop inputs with a hyphen in their name. `-I`, or the workspace could shadow our imports.
ENTRYPOINT ["/usr/bin/tini", "-s", "--", "/opt/firstbad/bin/python", "-I", "-m", "firstbad", "action"]
