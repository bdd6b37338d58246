# shellcheck shell=bash disable=SC2034
# Options for a sweep. The default shapes' padding, or their long K, keeps most of burst.cu from its FAST steps.
# These Ks also end brief after each of its stages.
whole_tiles=(--family burst --family brief --shape "1,208,1536" --shape "1,80,2048" --shape "1,272,992" --shape "1,48,480")
