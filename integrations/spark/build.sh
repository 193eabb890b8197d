#!/usr/bin/env bash
# Builds the connector against the jars of the Spark that is to run it.
set -euo pipefail
out=${1:?usage: SPARK_HOME=... build.sh OUT.jar}
jars=${SPARK_HOME:?must name the folder that holds the jars/ of Spark}/jars
[[ -d $jars ]] || { echo "build.sh: $jars does not exist" >&2; exit 1; }
source=$(dirname "$0")/java
classes=$(mktemp -d)
trap 'rm -rf "$classes"' EXIT

# The two checks left out find faults only in Spark's own jars.
javac -Xlint:all,-path,-classfile -Werror -proc:none --release 17 -classpath "$jars/*" -d "$classes" "$source"/io/github/parqvec/spark/*.java
jar --create --file "$out" -C "$classes" . -C "$source" META-INF
