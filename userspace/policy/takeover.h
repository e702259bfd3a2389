/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Taking over a running instance of Bloomwall 0.1. */
#pragma once

/*
 * Copies its lists, allowances, bans and trial, replaces its program on each interface, and removes
 * its pins. If this fails or is killed, every interface still filters, and the next call finishes.
 * Returns 1 if there was one, 0 or -1. It takes the lock itself.
 */
int takeover_run(void);
