/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A thread that runs packets through the XDP program, whose verdicts must never change. */
#pragma once

/* Both are keys as packet_parse() takes them, up to a NULL. */
void traffic_start(const char *const *dropped, const char *const *passed);

/* Fails the test if any verdict was wrong, or if no packet ran. */
void traffic_stop(void);

/* cmocka's teardown, for a test that failed before it could stop the thread. */
int traffic_teardown(void **state);
