# The front door; build.ninja is the build. `make help` lists the goals.
SHELL := bash
.SHELLFLAGS := -o pipefail -c

ifeq ($(origin TARGET),undefined)
ifneq ($(filter tune fit tuner lib check bench install build,$(or $(MAKECMDGOALS),lib)),)
TARGET := $(shell scripts/pick-target.sh)
endif
endif

variant := $(if $(SANITIZE),$(if $(filter thread,$(SANITIZE)),-tsan,-asan))
BUILD ?= build/$(TARGET)$(variant)
# A build folder remembers its table, so that no later goal falls back to the committed one.
committed_table := generated/$(TARGET)
ifeq ($(TABLE),)
override TABLE := $(or $(shell cat $(BUILD)/table.txt 2>/dev/null),$(committed_table))
endif
table := $(patsubst $(CURDIR)/%,%,$(abspath $(TABLE)))
CONFIG ?= $(if $(SHAPES),,configs/contest.lua)
PREFIX ?= /usr/local
export MXFP4_CACHE ?= $(CURDIR)/build/cache

tuner := $(BUILD)/mxfp4-tune
# Two ninjas in one folder would spoil each other's logs.
ninja := flock $(BUILD) ninja -C $(BUILD) -f $(CURDIR)/build.ninja

.PHONY: lib tune fit tuner check bench counts install dist test lint build configure clean help
.NOTPARALLEL:

lib: configure ## the archive, from TABLE (default: the last one given, or generated/TARGET); needs no GPU
	@test -d $(table) || { echo "error: the table $(table) is missing; TABLE=$(committed_table) is the committed one" >&2; exit 1; }
	@echo "Table: $(table)" >&2
	@$(ninja) library mxfp4-probe portable

tune: tuner ## tunes CONFIG or SHAPES into TABLE, then builds, checks and times the archive
	$(tuner) tune $(CONFIG) $(if $(SHAPES),--shapes "$(SHAPES)") --out $(TABLE) $(if $(BUDGET),--budget $(BUDGET)) $(TUNE_FLAGS) \
	    | (trap '' INT TERM; tee $(BUILD)/tune.txt)
	@$(ninja) library mxfp4-probe portable
	$(tuner) check
	$(tuner) bench
	@echo "Tuned for $(if $(filter cpu,$(TARGET)),the CPU,$(TARGET)): link $(BUILD)/libmxfp4_tuned.a ($$(tail -n 1 $(BUILD)/tune.txt))"

fit: tuner ## surveys this device, chooses TABLE's general kernels for it, then builds and checks the archive
	$(tuner) survey --out $(TABLE) $(if $(BUDGET),--budget $(BUDGET))
	$(tuner) fit --out $(TABLE)
	@$(ninja) library mxfp4-probe portable
	$(tuner) check

tuner: configure ## mxfp4-tune alone
	@$(ninja) mxfp4-tune

check: lib ## the conformance suite, on the device that is present
	$(tuner) check

bench: lib ## the archive beside its peers, and a call's cost to the host
	@$(ninja) dispatch-cost
	$(BUILD)/dispatch-cost
	tests/bench/run.sh $(TARGET) $(BUILD)

counts: ## the gfx950 kernels' instruction and memory counts, from the simulator
	tests/gfx950/counts.sh

install: lib ## the archive, header, pkg-config file and CMake package, under PREFIX
	scripts/install.sh $(TARGET) $(BUILD) "$(PREFIX)"

dist: ## a source archive in dist/
	scripts/dist.sh

test: ## every suite that this machine can run, or those in SUITES
	@scripts/packages.sh build test
	@tests/run.sh $(SUITES)

lint: ## formatters and linters
	@scripts/packages.sh build test lint
	@scripts/lint.sh

build: configure ## the ninja goals in GOALS
	@$(ninja) $(GOALS)

configure:
	@scripts/packages.sh build $(TARGET)
	@mkdir -p $(BUILD)
	@flock $(BUILD) scripts/detect-toolchain.sh $(TARGET) $(BUILD) $(TABLE)
	@[ "$$(cat $(BUILD)/table.txt 2>/dev/null)" = $(table) ] || echo $(table) >$(BUILD)/table.txt

clean: ## removes build/ and dist/; tuned tables stay
	rm -rf build dist

help:
	@sed -n 's/^\([a-z]*\):.*## \(.*\)/  \1\t\2/p' Makefile | expand -t 12
	@echo "TARGET is gfx950, sm_90 or cpu. docs/building.md lists the other variables."
