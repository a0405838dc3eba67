# From the repository's root: docker build -f deploy/Dockerfile -t recall .

FROM litestream/litestream:0.5.10 AS litestream

# The full image has the compilers, for a native module with no binary for this platform.
FROM node:24-trixie AS build
WORKDIR /src

COPY package.json package-lock.json ./
COPY scripts/setup.js scripts/
RUN npm ci

COPY . .
RUN npm pack --silent \
    && npm prune --omit=dev --ignore-scripts \
    && tar -xzf recall-graph-*.tgz \
    && mv node_modules package/

FROM node:24-trixie-slim

# Litestream needs the system's certificates to reach a bucket. tini reaps what a solver leaves.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates tini \
    && rm -rf /var/lib/apt/lists/*

COPY --from=litestream /usr/local/bin/litestream /usr/local/bin/
COPY --from=build /src/package /opt/recall
RUN ln -s /opt/recall/bin/recall.js /usr/local/bin/recall \
    && install -d -o 1000 -g 1000 -m 700 /data

# npm drops an optional module that fails to build, and without the sandbox no gate can be judged.
RUN node -e "require('/opt/recall/node_modules/isolated-vm')" && litestream version

# By number, so that Kubernetes can tell that it is not root.
USER 1000:1000
WORKDIR /data
ENV HOME=/data RECALL_DB=/data/recall.sqlite3
VOLUME /data
EXPOSE 7411

ENTRYPOINT ["tini", "--", "recall"]
CMD ["serve", "--host", "0.0.0.0"]
