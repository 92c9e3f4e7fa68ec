# With --platform, the builder is that platform's own image, and runs under emulation
# on another kind of machine. So its host is always the target.
#
# Needs Rust with a glibc target, a C compiler and static glibc.
ARG BUILDER_IMAGE=rust:1.95-bookworm
# The binary is static and carries its own time zones, so it needs no files.
ARG RUNTIME_IMAGE=scratch

# The workspace with its code emptied. Editing the code leaves this unchanged,
# and so the layer of compiled dependencies below stays cached.
FROM ${BUILDER_IMAGE} AS skeleton
WORKDIR /workspace
COPY . .
RUN rm -rf src tests/fixtures README.md \
    && find . -path ./vendor -prune -o -name '*.rs' -exec truncate -s 0 {} + \
    && mkdir src && touch src/lib.rs && echo 'fn main() {}' >src/main.rs

FROM ${BUILDER_IMAGE} AS builder
WORKDIR /workspace
# An explicit --target keeps this flag from procedural macros, which cannot be static.
ENV RUSTFLAGS="-C target-feature=+crt-static"
COPY --from=skeleton /workspace .
RUN cargo build --release --locked --bin cronwarden --target "$(rustc --print host-tuple)"
COPY . .
# COPY keeps old timestamps, which would make the empty crate look up to date.
RUN touch src/lib.rs src/main.rs \
    && cargo build --release --locked --bin cronwarden --target "$(rustc --print host-tuple)" \
    && cp "target/$(rustc --print host-tuple)/release/cronwarden" /manager

FROM ${RUNTIME_IMAGE}
COPY --from=builder /manager /manager
# Numeric, so that the kubelet can verify runAsNonRoot.
USER 65532:65532
EXPOSE 8081 8443 9443
ENTRYPOINT ["/manager"]
