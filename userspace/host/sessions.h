/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The sessions of OpenSSH and Dropbear, from what no unprivileged user can forge. */
#pragma once

#include "base/error.h"
#include "base/memory.h"

/*
 * Appends a struct bw_flow, with the client's address and both ports, for each that has logged in.
 */
void sessions_find(struct vec *logins, struct error *error);
