/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Every command. Each takes argv from its own name on, and returns an enum exit_status. */
#pragma once

#define PENDING __attribute__((weak))

PENDING int command_add(int argc, char **argv);
PENDING int command_allow(int argc, char **argv);
PENDING int command_attach(int argc, char **argv);
PENDING int command_bans(int argc, char **argv);
PENDING int command_bind(int argc, char **argv);
PENDING int command_build(int argc, char **argv);
PENDING int command_check(int argc, char **argv);
PENDING int command_confirm(int argc, char **argv);
PENDING int command_del(int argc, char **argv);
PENDING int command_detach(int argc, char **argv);
PENDING int command_inspect(int argc, char **argv);
PENDING int command_load(int argc, char **argv);
PENDING int command_metrics(int argc, char **argv);
PENDING int command_monitor(int argc, char **argv);
PENDING int command_plan(int argc, char **argv);
PENDING int command_replay(int argc, char **argv);
PENDING int command_service(int argc, char **argv);
PENDING int command_status(int argc, char **argv);
PENDING int command_test(int argc, char **argv);
PENDING int command_unload(int argc, char **argv);
PENDING int command_update(int argc, char **argv);
PENDING int command_why(int argc, char **argv);
