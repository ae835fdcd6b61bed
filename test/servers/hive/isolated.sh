#!/bin/sh
# Runs a command in a network of its own, which has only loopback: a metastore binds every address.
set -eu

OUTER_NETWORK=$(readlink /proc/self/ns/net)
export OUTER_NETWORK

# Java looks the host's name up, and no name server can be reached from there.
# shellcheck disable=SC2016 # The inner shell expands these.
exec unshare --map-root-user --net --uts sh -ec '
    (PATH=$PATH:/usr/sbin:/sbin && ip link set lo up)
    hostname localhost
    exec "$@"' sh "$@"
