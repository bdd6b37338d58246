# shellcheck shell=bash disable=SC2034
# Options for a sweep. The default shapes' padding, or their long K, sends most of burst down its careful path.
whole_tiles=(--family burst --shape "1,208,1536" --shape "1,80,2048" --shape "1,272,992")
