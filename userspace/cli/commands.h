/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Every command. Each takes argv from its own name on, and returns an enum exit_status. */
#pragma once

int command_add(int argc, char **argv);
int command_allow(int argc, char **argv);
int command_attach(int argc, char **argv);
int command_bans(int argc, char **argv);
int command_bind(int argc, char **argv);
int command_build(int argc, char **argv);
int command_check(int argc, char **argv);
int command_confirm(int argc, char **argv);
int command_del(int argc, char **argv);
int command_detach(int argc, char **argv);
int command_diff(int argc, char **argv);
int command_export(int argc, char **argv);
int command_inspect(int argc, char **argv);
int command_limit(int argc, char **argv);
int command_load(int argc, char **argv);
int command_log(int argc, char **argv);
int command_metrics(int argc, char **argv);
int command_monitor(int argc, char **argv);
int command_top(int argc, char **argv);
int command_plan(int argc, char **argv);
int command_replay(int argc, char **argv);
int command_rollback(int argc, char **argv);
int command_serve(int argc, char **argv);
int command_service(int argc, char **argv);
int command_status(int argc, char **argv);
int command_test(int argc, char **argv);
int command_unload(int argc, char **argv);
int command_update(int argc, char **argv);
int command_why(int argc, char **argv);
