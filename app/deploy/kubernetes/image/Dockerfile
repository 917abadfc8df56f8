# The image of the server and the probes. From the top of the source tree:
#   docker build -f app/deploy/kubernetes/image/Dockerfile -t gpukg:local .
FROM debian:bookworm-slim AS build
COPY . /source
WORKDIR /source
RUN bash -c 'source scripts/packages.sh && install_build_packages' \
 && cmake -S . -B /build -G Ninja -DBUILD_TESTING=OFF \
 && cmake --build /build \
 && cmake --install /build --prefix /gpukg
# The packages that hold the libraries which the program links.
RUN ldd /gpukg/bin/gpukg | awk '$2 == "=>" { sub(".*/", "*/", $3); print $3 }' \
  | xargs dpkg-query --search | cut -d: -f1 | sort -u > /gpukg/packages

FROM debian:bookworm-slim
COPY --from=build /gpukg/packages /tmp/packages
RUN apt-get update \
 && xargs apt-get install -y --no-install-recommends curl < /tmp/packages \
 && rm -r /tmp/packages /var/lib/apt/lists
COPY --from=build /gpukg/bin/gpukg /gpukg/share/gpukg/kubernetes/image/gpukg-nodes.sh \
     /usr/local/bin/
USER 10001
ENTRYPOINT ["gpukg"]
