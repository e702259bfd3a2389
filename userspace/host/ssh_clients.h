/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Who is logged in over SSH or mosh. */
#pragma once

#include "base/error.h"
#include "base/memory.h"
#include "filter/flow.h"

#define SSH_CLIENT_REASON "a logged-in SSH user"

/*
 * Appends a struct bw_flow for each login, often several times, with the client's address and both
 * ports. Where the ports are not known, they are 0 and 22.
 */
void ssh_clients_find(struct vec *logins, struct error *error);
