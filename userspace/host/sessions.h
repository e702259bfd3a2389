/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The sessions of OpenSSH and Dropbear, from what no unprivileged user can forge. */
#pragma once

#include "base/error.h"
#include "base/memory.h"

#define OPENSSH "sshd"
#define DROPBEAR "dropbear"

/*
 * Appends a struct bw_flow, with the client's address and both ports, for each login that one of
 * the processes in @pids serves.
 */
void sessions_find(const struct vec *pids, struct vec *logins, struct error *error);
