FROM gcr.io/oss-fuzz-base/base-builder-rust
# The image pins a nightly that may be older than Shakedown needs.
ENV RUSTUP_TOOLCHAIN=nightly
RUN rustup toolchain install nightly --profile minimal --component rust-src
COPY . $SRC/shakedown
COPY .clusterfuzzlite/build.sh $SRC/
WORKDIR $SRC/shakedown
