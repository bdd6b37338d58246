/* The subcommands. Each returns the exit status. */
#ifndef TUNER_COMMANDS_H
#define TUNER_COMMANDS_H

#include "catalog/catalog.h"
#include "input/options.h"

int command_tune(const catalog *target, const options *given);
int command_survey(const catalog *target, const options *given);
int command_fit(const catalog *target, const options *given);
int command_shapes(const catalog *target, const options *given);
int command_operations(const catalog *target, const options *given);
int command_devices(const catalog *target, const options *given);
int command_compile(const catalog *target, const options *given);
int command_emit(const catalog *target, const options *given);
int command_merge(const catalog *target, const options *given);
int command_report(const catalog *target, const options *given);
int command_embed(const catalog *target, const options *given);
int command_sweep(const catalog *target, const options *given);
int command_kernel(const catalog *target, const options *given);
int command_scan(const catalog *target, const options *given);

#endif
