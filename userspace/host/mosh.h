/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The servers of mosh, one for each session. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/memory.h"

#define MOSH "mosh-server"

/*
 * mosh's server runs as its user, and only it knows where the client is. So its word is taken, but
 * not from an account that cannot log in, as those of daemons cannot.
 */
bool mosh_is_session(pid_t pid);

/* Appends a uint16_t for the UDP port of each session. Its client may come back from anywhere. */
void mosh_find_ports(struct vec *ports);
