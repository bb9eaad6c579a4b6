# One image for every service of docker-compose.yml: Gazebo Harmonic, btexec and simbot.
# scripts/build-image-in-chroot runs these steps without Docker, and knows only the forms used here.
FROM debian:bookworm-slim
COPY --from=golang:1.26-bookworm /usr/local/go /usr/local/go
COPY --from=mambaorg/micromamba:2 /bin/micromamba /usr/local/bin/micromamba
ENV PATH=/usr/local/go/bin:/usr/local/bin:/usr/sbin:/usr/bin:/opt/gz/bin
ENV OGRE_RESOURCE_PATH=/opt/gz/lib/OGRE OGRE2_RESOURCE_PATH=/opt/gz/lib/OGRE-Next
WORKDIR /btexec

# curl is for a health check, and Mesa for Gazebo's window.
COPY scripts/install-deps scripts/install-deps
RUN scripts/install-deps && \
    scripts/install-deps ca-certificates curl make libgl1-mesa-dri libglx-mesa0 libegl-mesa0 && \
    rm -rf /var/lib/apt/lists/*
RUN micromamba create --yes --quiet --prefix /opt/gz --channel conda-forge gz-sim=8 && \
    micromamba clean --yes --quiet --all

COPY . .
RUN make build
