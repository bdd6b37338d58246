#!/bin/sh
# Prints the version, whose one source is mxfp4.h.
sed -n 's/^#define MXFP4_VERSION "\(.*\)"$/\1/p' "$(dirname "$0")/../lib/mxfp4.h"
