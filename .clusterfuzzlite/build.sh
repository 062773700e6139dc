#!/usr/bin/env bash
# Puts each cargo-fuzz target into $OUT, with its seed inputs and its dictionary. Any arguments go
# to `cargo fuzz build`.
set -euo pipefail

cargo fuzz build "$@"
built=fuzz/target/$(rustc --print host-tuple)/release
for target in $(cargo fuzz list); do
    cp "$built/$target" "$OUT/"
    zip --quiet --junk-paths "$OUT/${target}_seed_corpus.zip" "corpus/$target"/*
    [[ ! -f corpus/$target.dict ]] || cp "corpus/$target.dict" "$OUT/"
done
