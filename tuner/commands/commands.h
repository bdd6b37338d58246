/* The subcommands. Each returns the exit status. */
#ifndef TUNER_COMMANDS_H
#define TUNER_COMMANDS_H

#include "input/options.h"

int command_tune(const options *given);
int command_shapes(const options *given);
int command_operations(const options *given);
int command_compile(const options *given);
int command_emit(const options *given);
int command_merge(const options *given);
int command_report(const options *given);
int command_embed(const options *given);
int command_sweep(const options *given);
int command_kernel(const options *given);

#endif
